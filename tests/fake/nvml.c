/* A stand-in for libnvidia-ml.so.1, whose GPU has FREE_MIB free. */
#include <stdlib.h>

static const char *free_mib;

int nvmlInit_v2(void) {
    free_mib = getenv("FREE_MIB");
    return !free_mib;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *pci, const void **device) {
    *device = pci;
    return 0;
}

int nvmlDeviceGetMemoryInfo(const void *device, unsigned long long memory[3]) {
    memory[0] = 80ULL << 30;
    memory[1] = strtoull(free_mib, NULL, 10) << 20;
    memory[2] = memory[0] - memory[1];
    return !device;
}
