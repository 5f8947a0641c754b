/* A stand-in for libnvidia-ml.so.1, whose GPU has FREE_MIB free. Its list of processes answers
 * with PROCESSES_CODE, and holds one process if that is 7, "insufficient size". */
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

int nvmlDeviceGetComputeRunningProcesses_v3(const void *device, unsigned *count, const void *list) {
    const char *chosen = getenv("PROCESSES_CODE");
    const int code = chosen ? (int)strtol(chosen, NULL, 10) : 0;
    *count = code == 7;
    return !device || list ? 2 : code;
}
