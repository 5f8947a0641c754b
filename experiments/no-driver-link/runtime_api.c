#include "cuda_api.h"

int main(void) {
    int devices = 0;
    return cudaGetDeviceCount(&devices) != 0;
}
