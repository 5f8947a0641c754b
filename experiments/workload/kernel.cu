/* Compiled only to learn whether a toolkit's nvcc works on this machine. */
__global__ void store_answer(int *answer) {
    *answer = 42;
}
