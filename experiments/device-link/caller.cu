// A kernel over the device library. -DSIDE=left and -DSIDE=right make the two sides of the diamond.
__device__ int twice(int value);

#define JOIN(a, b) a##b
#define KERNEL(side) JOIN(side, _kernel)

__global__ void KERNEL(SIDE)(int *value) {
    *value = twice(*value);
}

extern "C" int SIDE(int value) {
    int *device = nullptr, result = -1;
    if (cudaMalloc(&device, sizeof value) != cudaSuccess)
        return result;
    cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
    KERNEL(SIDE)<<<1, 1>>>(device);
    cudaMemcpy(&result, device, sizeof result, cudaMemcpyDeviceToHost);
    return result;
}
