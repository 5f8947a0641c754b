/* cuBLAS's first SGEMM unpacks its kernels into about 100 MB of fresh heap. This faults that heap in
 * on a thread, while the program is waiting for the driver anyway. Add this file to the link. */
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HEAP_BYTES = 128 << 20,
    HUGE_PAGE = 2 << 20,
    POPULATE_WRITE = 23 /* Linux 5.14 */,
    USUAL_MMAP_MAX = 65536
};

/* Populating changes no contents, so malloc may hand the memory out meanwhile. It does block mmap,
 * so it waits until the driver's start is past its mmap calls and into its long wait. */
static void *populate(void *heap) {
    usleep(25000);
    for (size_t at = 0; at < HEAP_BYTES - HUGE_PAGE; at += HUGE_PAGE)
        madvise((char *)heap + at, HUGE_PAGE, POPULATE_WRITE);
    return NULL;
}

__attribute__((constructor(101))) static void start_populating(void) {
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_BYTES);
    mallopt(M_MMAP_MAX, 0);
    char *block = malloc(HEAP_BYTES);
    mallopt(M_MMAP_MAX, USUAL_MMAP_MAX);
    if (!block)
        return;
    char *heap = block + -(uintptr_t)block % HUGE_PAGE;
    madvise(heap, HEAP_BYTES - HUGE_PAGE, MADV_HUGEPAGE);
    pthread_t thread;
    if (pthread_create(&thread, NULL, populate, heap) == 0)
        pthread_detach(thread);
    free(block);
}
