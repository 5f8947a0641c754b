/* With dlopen_shim.c: loads cuBLAS on a thread while the program creates its context. The thread
 * lets the driver start first, because that needs the loader's lock, which dlopen would hold. */
#include <pthread.h>

int cudaGetDeviceCount(int *count);
void cublas_shim_open(void);

static void *load_cublas(void *unused) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) == 0)
        cublas_shim_open();
    return unused;
}

__attribute__((constructor)) static void start_loading(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, load_cublas, NULL) == 0)
        pthread_detach(thread);
}
