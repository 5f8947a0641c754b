#include "cuda_api.h"
#include "probe.h"
#include "task.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TO_DEVICE = 1, TO_HOST = 2 };

void task_must(const char *call, int code) {
    if (code == 0)
        return;
    probe_say("error %.*s %d", (int)strcspn(call, "("), call, code);
    exit(1);
}

void *to_device(const void *bytes, size_t length) {
    void *device = NULL;
    MUST(cudaMalloc(&device, length));
    if (bytes)
        MUST(cudaMemcpy(device, bytes, length, TO_DEVICE));
    return device;
}

void from_device(void *host, const void *device, size_t length) {
    MUST(cudaMemcpy(host, device, length, TO_HOST));
}

int main(void) {
    probe_open_cublas();
    const int64_t start = probe_now();
    MUST(cudaFree(NULL));
    task_run();
    probe_say("value library_work %" PRId64 "e-6", probe_now() - start);
    if (task_is_right())
        return 0;
    probe_say("wrong the library's result fails its check");
    return 1;
}
