/* Four tiny files from one source: stand-ins for libcublasLt and libcublas, the user's library
 * and the user's program. Each calls only the one before it. */
#include <stdio.h>

int lt_function(void);
int cublas_function(void);
int user_function(void);

#if defined LT
int lt_function(void) {
    return puts("reached libcublasLt") < 0;
}
#elif defined CUBLAS
int cublas_function(void) {
    return lt_function();
}
#elif defined USER
int user_function(void) {
    return cublas_function();
}
#else
int main(void) {
    return user_function();
}
#endif
