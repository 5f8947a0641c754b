/* A program that is linked as if it called the routine named by -DROUTINE. It is weighed, and not run. */

/* The linker takes the same code for an address as for a call, so the true prototypes do not matter. */
void cudaMalloc(void);
void cublasCreate_v2(void);
#ifdef ROUTINE
void ROUTINE(void);
void (*volatile routine)(void) = ROUTINE;
#endif
void (*volatile set_up[])(void) = {cudaMalloc, cublasCreate_v2};

int main(void) {
    return 0;
}
