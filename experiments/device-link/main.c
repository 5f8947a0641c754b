#include <stdio.h>

int left(int value);
int right(int value);

int main(void) {
#ifdef DIAMOND
    const int answer = left(10) + right(11);
#else
    const int answer = left(21);
#endif
    printf("the GPU answered %d\n", answer);
    return answer != 42;
}
