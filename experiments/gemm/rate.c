/* Timing. The GPU's time comes from replaying a graph, which keeps the host's noise out. */
#include "program.h"

#include <stdlib.h>
#include <time.h>

enum { NOISE_ELEMENTS = 1 << 16, MOST_REPLAYS = 15, HOST_BATCHES = 7 };

static Gemm gemm;
static Operands operands;
static CudaGraph captured;
static CudaGraphExec graph;
static int graph_calls;
static CudaEvent events[MOST_REPLAYS + 1];

/* Real data toggles bits, which costs power and so clock rate; zeros would flatter a kernel. The
 * magnitudes are uniform from 1/64, the least normal FP8 number, to 1. */
static const char *noise_of(Encoding type) {
    static char noise[NOISE_ELEMENTS * sizeof(double)];
    static Encoding made;
    if (made.bytes && made.code == type.code)
        return noise;
    made = type;
    const int64_t steps = INT64_C(1) << 30;
    for (int64_t i = 0; i < NOISE_ELEMENTS; i++) {
        uint64_t bits = (uint64_t)scatter(i, 0, 0, steps);
        if (type.exponent_bits) {
            const uint64_t negative = (uint64_t)scatter(i, 1, 0, 2) - 1;
            bits = encode(type, (1 + 63 * (double)bits / (double)steps) / 64);
            bits |= negative << (type.exponent_bits + type.mantissa_bits);
        }
        memcpy(noise + i * type.bytes, &bits, (size_t)type.bytes);
    }
    return noise;
}

static void fill_with_noise(void) {
    const size_t input_bytes = (size_t)(operands.c - operands.a);
    const size_t noise_bytes = (size_t)NOISE_ELEMENTS * (size_t)gemm.a.type.bytes;
    const size_t first_bytes = noise_bytes < input_bytes ? noise_bytes : input_bytes;
    MUST(cudaMemset(operands.bias, 0, (size_t)(operands.a - operands.bias)));
    MUST(cudaMemcpy(operands.a, noise_of(gemm.a.type), first_bytes, HOST_TO_DEVICE));
    device_repeat(operands.a, first_bytes, input_bytes, 1, 0);
    MUST(cudaMemset(operands.c, 0, operands.spacing - input_bytes));
    device_repeat(operands.a, operands.spacing, operands.copies * operands.spacing, 1, 0);
}

static void wait_for(CudaStream stream) {
    MUST(cudaEventRecord(events[0], stream));
    MUST(cudaEventSynchronize(events[0]));
}

void rate_load(const GemmRequest *request, CudaStream stream, Reply *reply) {
    for (size_t i = 0; i <= MOST_REPLAYS; i++)
        if (!events[i])
            MUST(cudaEventCreate(&events[i]));
    if (graph) {
        MUST(cudaGraphExecDestroy(graph));
        MUST(cudaGraphDestroy(captured));
        graph = NULL;
    }
    gemm = request->gemm;
    graph_calls = request->count;
    if (!operands_place(&gemm, (size_t)graph_calls, &operands, reply) ||
        !call_prepare(&gemm, &operands, reply))
        return;
    fill_with_noise();
    if (!call_first(reply))
        return;
    MUST(cudaStreamBeginCapture(stream, CAPTURE_THIS_THREAD));
    for (int turn = 0; turn < graph_calls; turn++)
        call_again((size_t)turn);
    MUST(cudaStreamEndCapture(stream, &captured));
    MUST(cudaGraphInstantiateWithFlags(&graph, captured, 0));
    wait_for(stream); /* so that nothing of this process runs during another's turn */
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void rate_time(int replays, CudaStream stream, Reply *reply) {
    must("the request", !graph || replays < 1 || replays > MOST_REPLAYS);
    /* The first replay is untimed: it takes the GPU over from the process before, and hides the queueing. */
    for (int i = 0; i <= replays; i++) {
        MUST(cudaGraphLaunch(graph, stream));
        MUST(cudaEventRecord(events[i], stream));
    }
    MUST(cudaEventSynchronize(events[replays]));
    double times[MOST_REPLAYS];
    for (int i = 0; i < replays; i++) {
        float milliseconds = 0;
        MUST(cudaEventElapsedTime(&milliseconds, events[i], events[i + 1]));
        times[i] = 1e3 * milliseconds / graph_calls;
    }
    reply->microseconds = median(times, replays);
}

static double now_microseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* `calls` is too few to fill the GPU's queue, so no call waits for the GPU. */
void rate_time_host(int calls, CudaStream stream, Reply *reply) {
    must("the request", !graph);
    double times[HOST_BATCHES];
    for (int batch = 0; batch < HOST_BATCHES; batch++) {
        const double start = now_microseconds();
        for (int turn = 0; turn < calls; turn++)
            call_again(0);
        times[batch] = (now_microseconds() - start) / calls;
        wait_for(stream);
    }
    reply->microseconds = median(times, HOST_BATCHES);
}
