/* The parts of the GEMM program. A function that takes a Reply and returns false has filled it in. */
#pragma once

#include "api.h"
#include "protocol.h"

/* If a call fails, answers the request with its name and status, and exits. */
#define MUST(call) must(#call, call)
void must(const char *call, int status);

/* Device memory for one product. Copy i of A, B and C lies `i * spacing` bytes after the first. */
typedef struct {
    char *workspace, *bias, *a, *b, *c;
    size_t spacing, copies;
} Operands;

/* How far past its end C may be watched for stray writes. */
enum { GUARD_BYTES = 256 };

/* Room for up to `copies`, but no more than it takes to outgrow the cache. It replaces the last room given.
 */
bool operands_place(const Gemm *gemm, size_t copies, Operands *operands, Reply *reply);
size_t matrix_bytes(const Matrix *matrix, int batch);

/* Repeats the first `have` bytes until there are `total`, in each of `height` lines `pitch` bytes apart. */
void device_repeat(char *start, size_t have, size_t total, size_t height, size_t pitch);

/* Creates the handles, and returns the stream that all products run on. */
CudaStream call_start(void);

/* Makes `gemm` the current product. Both arguments must outlive its calls. */
bool call_prepare(const Gemm *gemm, const Operands *operands, Reply *reply);

/* Queues the current product, and notes in the reply which algorithm cuBLAS chose. */
bool call_first(Reply *reply);

/* Queues it again, on another copy of the operands. */
void call_again(size_t turn);

void check_product(const GemmRequest *request, Reply *reply);

void rate_load(const GemmRequest *request, CudaStream stream, Reply *reply);
void rate_time(int replays, CudaStream stream, Reply *reply);
void rate_time_host(int calls, CudaStream stream, Reply *reply);
