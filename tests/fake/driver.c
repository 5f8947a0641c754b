/* A stand-in for libcuda.so.1, so that the tests can walk the GPU paths. It measures nothing. */
#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned flags) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return flags ? 1 : visible && !*visible ? 100 : 0;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int length, int device) {
    return snprintf(name, (size_t)length, "Stand-in GPU %d", device) < 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == 75 ? 9 : 0;
    return device;
}

int cuDriverGetVersion(int *version) {
    *version = 13000;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = NULL;
    return device;
}

int cuDeviceGetCount(int *count) {
    const char *chosen = getenv("GPU_COUNT");
    *count = chosen ? (int)strtol(chosen, NULL, 10) : 1;
    return 0;
}
