/* The user's library over the real cuBLAS; with -DPROGRAM, the program over that. */
#include <stdio.h>

int cublasGetProperty(int property, int *value);
int user_function(void);

#ifdef PROGRAM
int main(void) {
    return user_function();
}
#else
int user_function(void) {
    int major = 0;
    const int status = cublasGetProperty(0, &major);
    printf("reached cuBLAS %d\n", major);
    return status;
}
#endif
