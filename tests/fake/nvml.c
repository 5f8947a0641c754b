/* A stand-in for libnvidia-ml.so.1, whose GPU has FREE_MIB free. */
#include <stdlib.h>

int nvmlInit_v2(void) {
    return !getenv("FREE_MIB");
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *pci, const void **device) {
    *device = pci;
    return 0;
}

int nvmlDeviceGetMemoryInfo(const void *device, unsigned long long memory[3]) {
    memory[0] = 80ULL << 30;
    memory[1] = strtoull(getenv("FREE_MIB"), NULL, 10) << 20;
    memory[2] = memory[0] - memory[1];
    return !device;
}
