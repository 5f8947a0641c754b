/* For static cuBLAS: starts the driver and device 0's context on a thread, while the main thread
 * runs cuBLAS's constructors. The runtime adopts that context. Add this file to the link. */
#include <dlfcn.h>
#include <pthread.h>

static void *start_driver(void *driver) {
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*retain)(void **, int) = (int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain");
    void *context = NULL;
    if (init && retain && init(0) == 0)
        retain(&context, 0);
    return NULL;
}

/* The lowest priority number open to programs, so this runs before cuBLAS's constructors. */
__attribute__((constructor(101))) static void start_early(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    pthread_t thread;
    if (driver && pthread_create(&thread, NULL, start_driver, driver) == 0)
        pthread_detach(thread);
}
