/* Steady-state rates, timed by CUDA events. A case is one of
 *   N, MxNxK, MxNxKxBATCH   SGEMM in FP32 with the default math mode
 *   streams                 long, narrow SGEMMs queued four at a time on each of eight streams
 *   pageable, pinned        cublasSetVector of 32 MiB */
#include "workload.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STREAM_COUNT = 8,
    STREAM_DEPTH = 4,
    COPY_FLOATS = 8 << 20,
    TIMED_BATCHES = 5,
    MOST_WARM_UPS = 40,
    ALIGNMENT = 64
};

/* Not a multiple of any row length, so no two rows or columns of an input repeat each other. */
static const size_t input_period = ((size_t)1 << 21) + 61;
static const double batch_ms = 5, first_warm_up_ms = 100;

typedef struct {
    CublasHandle handle;
    Inputs inputs;
    float *in, *out, *host; /* `in` and `out` each hold `floats`, several times the L2 cache */
    size_t floats, turn;
    CudaEvent start, end;
    CudaStream streams[STREAM_COUNT];
    Shape shape;
} Bench;

typedef void Operation(Bench *bench);

/* The next place for `count` floats in a buffer, so that no call finds its data in the cache. */
static size_t rotated(const Bench *bench, size_t count) {
    const size_t padded = (count + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return bench->turn % (bench->floats / padded) * padded;
}

static size_t input_count(Shape shape) {
    return ((size_t)shape.m + (size_t)shape.n) * (size_t)shape.k * (size_t)shape.batch;
}

static size_t output_count(Shape shape) {
    return (size_t)shape.m * (size_t)shape.n * (size_t)shape.batch;
}

static void multiply(Bench *bench) {
    const Shape s = bench->shape;
    const long long a_size = (long long)s.m * s.k, b_size = (long long)s.k * s.n,
                    c_size = (long long)s.m * s.n;
    const float one = 1, zero = 0, *a = bench->in + rotated(bench, input_count(s)), *b = a + a_size * s.batch;
    float *c = bench->out + rotated(bench, output_count(s));
    if (s.batch == 1)
        MUST(cublasSgemm_v2(bench->handle, NO_TRANSPOSE, NO_TRANSPOSE, s.m, s.n, s.k, &one, a, s.m, b, s.k,
                            &zero, c, s.m));
    else
        MUST(cublasSgemmStridedBatched(bench->handle, NO_TRANSPOSE, NO_TRANSPOSE, s.m, s.n, s.k, &one, a, s.m,
                                       a_size, b, s.k, b_size, &zero, c, s.m, c_size, s.batch));
    bench->turn++;
}

/* The events are on the default stream, which waits for these. */
static void multiply_on_streams(Bench *bench) {
    MUST(cublasSetStream_v2(bench->handle, bench->streams[bench->turn / STREAM_DEPTH % STREAM_COUNT]));
    multiply(bench);
}

static void copy(Bench *bench) {
    MUST(cublasSetVector(COPY_FLOATS, sizeof(float), bench->host, 1, bench->out, 1));
}

static double time_batch(Bench *bench, Operation *operation, int calls) {
    float milliseconds = 0;
    operation(bench); /* untimed, so that the GPU is not idle when the clock starts */
    MUST(cudaEventRecord(bench->start, NULL));
    for (int i = 0; i < calls; i++)
        operation(bench);
    MUST(cudaEventRecord(bench->end, NULL));
    MUST(cudaEventSynchronize(bench->end));
    MUST(cudaEventElapsedTime(&milliseconds, bench->start, bench->end));
    return fmax(milliseconds, 1e-4) / calls;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Warms up for `warm_ms` and until two batches agree, then gives the median milliseconds a call. */
static double time_call(Bench *bench, Operation *operation, double warm_ms) {

    double previous = time_batch(bench, operation, 1), times[TIMED_BATCHES];
    int calls = 1;
    for (int batch = 0; batch < MOST_WARM_UPS; batch++) {
        calls = (int)fmin(ceil(batch_ms / previous), 2000);
        const double latest = time_batch(bench, operation, calls), change = fabs(latest / previous - 1);
        previous = latest;
        if ((warm_ms -= latest * (calls + 1)) <= 0 && change < 0.01 * (1 + batch / 4.0))
            break;
    }
    for (int batch = 0; batch < TIMED_BATCHES; batch++)
        times[batch] = time_batch(bench, operation, calls);
    qsort(times, TIMED_BATCHES, sizeof *times, ascending);
    return times[TIMED_BATCHES / 2];
}

/* NVML is joined to CUDA by PCI address, since the two number devices differently. */
static void report_clocks(void) {
    static void *nvml, *device;
    char pci[32] = "";
    if (!nvml && (nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW)) &&
        ((int (*)(void))dlsym(nvml, "nvmlInit_v2"))() == 0 && cudaDeviceGetPCIBusId(pci, sizeof pci, 0) == 0)
        ((int (*)(const char *, void **))dlsym(nvml, "nvmlDeviceGetHandleByPciBusId_v2"))(pci, &device);
    if (!device)
        return;
    enum { SM_CLOCK = 1, POWER = 0x84, HEAT = 0x60, HARDWARE = 0x08 };
    unsigned megahertz = 0;
    unsigned long long reasons = 0;
    int (*read_reasons)(void *, unsigned long long *) =
        (int (*)(void *, unsigned long long *))dlsym(nvml, "nvmlDeviceGetCurrentClocksThrottleReasons");
    if (((int (*)(void *, int, unsigned *))dlsym(nvml, "nvmlDeviceGetClockInfo"))(device, SM_CLOCK,
                                                                                  &megahertz) == 0)
        probe_say("value sm_clock %u", megahertz);
    if (read_reasons && read_reasons(device, &reasons) == 0 && reasons & (POWER | HEAT | HARDWARE))
        probe_say("throttle %s", reasons & HEAT    ? "temperature"
                                 : reasons & POWER ? "power"
                                                   : "hardware slowdown");
}

static Shape parse_shape(const char *text) {
    long sizes[4] = {0, 0, 0, 1};
    int count = 0;
    char *end = NULL;
    do {
        sizes[count] = strtol(end ? end + 1 : text, &end, 10);
        must("shape", sizes[count] < 1 || sizes[count] > 65536);
    } while (++count < 4 && *end == 'x');
    must("shape", *end || count == 2);
    return (Shape){(int)sizes[0], (int)sizes[count > 1], (int)sizes[count > 1 ? 2 : 0], (int)sizes[3]};
}

static Shape shape_of(const char *name) {
    return parse_shape(strcmp(name, "streams") == 0 ? "64x64x4096x2" : name);
}

static void measure_product(Bench *bench, const char *name, double warm_ms) {
    const Shape shape = bench->shape = shape_of(name);
    Operation *operation = strcmp(name, "streams") == 0 ? multiply_on_streams : multiply;
    for (int i = 0; operation == multiply_on_streams && i < STREAM_COUNT; i++)
        MUST(cudaStreamCreate(&bench->streams[i]));
    const double milliseconds = time_call(bench, operation, warm_ms);
    report_clocks();
    bench->turn = 0;
    MUST(cudaMemset(bench->out, 0xff, output_count(shape) * sizeof(float)));
    operation(bench);
    MUST(cublasGetVector((int)output_count(shape), sizeof(float), bench->out, 1, bench->host, 1));
    MUST(cublasSetStream_v2(bench->handle, NULL));
    check_product(bench->inputs, shape, bench->host);
    probe_say("value tflops@%s %.7g", name, 2.0 * (double)output_count(shape) * shape.k / milliseconds / 1e9);
}

static void measure_copy(Bench *bench, const char *name) {
    float *pageable = bench->host;
    if (strcmp(name, "pinned") == 0)
        MUST(cudaMallocHost((void **)&bench->host, COPY_FLOATS * sizeof(float)));
    for (size_t at = 0; at < COPY_FLOATS; at += COPY_FLOATS / 4)
        memcpy(bench->host + at, bench->inputs.values, COPY_FLOATS / 4 * sizeof(float));
    MUST(cudaMemset(bench->out, 0xff, COPY_FLOATS * sizeof(float)));
    const double milliseconds = time_call(bench, copy, 0);
    bench->host = pageable;
    MUST(cublasGetVector(COPY_FLOATS, sizeof(float), bench->out, 1, pageable, 1));
    for (size_t i = 0; i < COPY_FLOATS; i++)
        if (pageable[i] != bench->inputs.values[i % (COPY_FLOATS / 4)])
            report_wrong("cublasGetVector did not return what cublasSetVector was given");
    probe_say("value bandwidth@%s %.7g", name, COPY_FLOATS * sizeof(float) / milliseconds / 1e6);
}

static int is_copy(const char *name) {
    return strcmp(name, "pageable") == 0 || strcmp(name, "pinned") == 0;
}

static size_t buffer_floats(char **cases) {
    int cache_bytes = 0;
    MUST(cudaDeviceGetAttribute(&cache_bytes, L2_CACHE_SIZE, 0));
    double floats = fmax(COPY_FLOATS, cache_bytes); /* four times the cache */
    for (; *cases; cases++)
        if (!is_copy(*cases))
            floats = fmax(floats, 2 * fmax((double)input_count(shape_of(*cases)),
                                           (double)output_count(shape_of(*cases))));
    must("shape", floats > 2e9);
    return (size_t)floats + ALIGNMENT;
}

void measure_throughput(CublasHandle handle, char **cases) {
    Bench bench = {.handle = handle, .inputs = make_inputs(input_period), .floats = buffer_floats(cases)};
    bench.host = host_memory(bench.floats * sizeof(float));
    MUST(cudaMalloc((void **)&bench.in, (bench.floats + input_period) * sizeof(float)));
    MUST(cudaMalloc((void **)&bench.out, bench.floats * sizeof(float)));
    MUST(cublasSetVector((int)input_period, sizeof(float), bench.inputs.values, 1, bench.in, 1));
    for (size_t at = input_period; at < bench.floats; at += input_period)
        MUST(cudaMemcpy(bench.in + at, bench.in, input_period * sizeof(float), DEVICE_TO_DEVICE));
    MUST(cudaEventCreate(&bench.start));
    MUST(cudaEventCreate(&bench.end));
    for (char **name = cases; *name; name++)
        if (is_copy(*name))
            measure_copy(&bench, *name);
        else
            measure_product(&bench, *name, name == cases ? first_warm_up_ms : 0);
    free(bench.host);
    free(bench.inputs.values);
}
