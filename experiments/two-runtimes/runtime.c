/* Compiled into both the program and the plug-in, under the name -DTABLE gives: a table of
 * whichever runtime that file was linked with. */
#include "runtime.h"

__attribute__((visibility("default")))
const Runtime TABLE = {cudaMalloc,    cudaMemcpy,    cudaMemsetAsync, cudaStreamCreate, cudaStreamSynchronize,
                       cudaSetDevice, cudaGetDevice, cudaGetLastError};
