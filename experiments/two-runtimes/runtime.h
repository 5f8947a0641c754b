#pragma once

#include "cuda_api.h"

int cudaMemsetAsync(void *pointer, int value, size_t bytes, CudaStream stream);
int cudaStreamSynchronize(CudaStream stream);
int cudaSetDevice(int device);
int cudaGetDevice(int *device);
int cudaGetLastError(void);

typedef struct {
    int (*allocate)(void **pointer, size_t bytes);
    int (*copy)(void *to, const void *from, size_t bytes, int kind);
    int (*fill)(void *pointer, int value, size_t bytes, CudaStream stream);
    int (*create_stream)(CudaStream *stream);
    int (*wait)(CudaStream stream);
    int (*set_device)(int device);
    int (*get_device)(int *device);
    int (*last_error)(void);
} Runtime;
