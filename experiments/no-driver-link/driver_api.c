#include <stdio.h>

int cuInit(unsigned flags);

int main(void) {
    const int status = cuInit(0);
    printf("cuInit returned %d\n", status);
    return status != 0;
}
