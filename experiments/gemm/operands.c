/* One block of device memory, laid out anew for each product. */
#include "program.h"

enum { ALIGNMENT = 1024, CACHE_MULTIPLE = 4 };

/* A block grows in these steps, so that few products wait for an allocation. */
static const size_t growth_bytes = (size_t)128 << 20;

/* A larger block is given back, since other processes need the room. */
static const size_t most_kept_bytes = (size_t)1 << 30;

static char *block;
static size_t block_bytes;

static size_t rounded_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

size_t matrix_bytes(const Matrix *matrix, int batch) {
    return (size_t)matrix_extent(matrix, batch) * (size_t)matrix->type.bytes;
}

static bool make_room(size_t bytes) {
    if (bytes <= block_bytes && block_bytes <= most_kept_bytes)
        return true;
    MUST(cudaFree(block));
    block = NULL;
    block_bytes = 0;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    MUST(cudaMemGetInfo(&free_bytes, &total_bytes));
    const size_t wanted = rounded_up(bytes, growth_bytes);
    /* One step stays free, for the kernels that cuBLAS has yet to load. */
    if (wanted + growth_bytes > free_bytes)
        return false;
    if (cudaMalloc((void **)&block, wanted) != 0) {
        cudaGetLastError(); /* or a static cuBLAS would take it for its own */
        return false;
    }
    block_bytes = wanted;
    return true;
}

/* A rate depends a little on which pages hold the data, so each product gets others. */
static size_t next_offset(size_t spare_bytes) {
    static const size_t page_bytes = (size_t)2 << 20;
    static int64_t turn;
    return (size_t)(scatter(++turn, 0, 0, (int64_t)(spare_bytes / page_bytes)) - 1) * page_bytes;
}

bool operands_place(const Gemm *gemm, size_t copies, Operands *operands, Reply *reply) {
    const size_t workspace = rounded_up((size_t)gemm->workspace_bytes, ALIGNMENT);
    const size_t bias = rounded_up((size_t)gemm->m * (size_t)gemm->c.type.bytes, ALIGNMENT);
    const size_t a = rounded_up(matrix_bytes(&gemm->a, gemm->batch), ALIGNMENT);
    const size_t b = rounded_up(matrix_bytes(&gemm->b, gemm->batch), ALIGNMENT);
    const size_t c = rounded_up(matrix_bytes(&gemm->c, gemm->batch) + GUARD_BYTES, ALIGNMENT);
    int cache_bytes = 0;
    MUST(cudaDeviceGetAttribute(&cache_bytes, L2_CACHE_SIZE, 0));
    operands->spacing = a + b + c;
    const size_t enough = (size_t)cache_bytes * CACHE_MULTIPLE / operands->spacing + 1;
    operands->copies = copies < enough ? copies : enough;
    const size_t bytes = workspace + bias + operands->copies * operands->spacing;
    if (!make_room(bytes + growth_bytes)) {
        reply->answer = ANSWER_TOO_LARGE;
        return false;
    }
    operands->workspace = block + next_offset(block_bytes - bytes);
    operands->bias = operands->workspace + workspace;
    operands->a = operands->bias + bias;
    operands->b = operands->a + a;
    operands->c = operands->b + b;
    return true;
}

void device_repeat(char *start, size_t have, size_t total, size_t height, size_t pitch) {
    for (; have < total; have *= 2) {
        const size_t width = have < total - have ? have : total - have;
        if (height == 1)
            MUST(cudaMemcpy(start + have, start, width, DEVICE_TO_DEVICE));
        else
            MUST(cudaMemcpy2D(start + have, pitch, start, pitch, width, height, DEVICE_TO_DEVICE));
    }
}
