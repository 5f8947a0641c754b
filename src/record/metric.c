#include "record/metric.h"

#include "base/text.h"

const Margins default_margins = {{[MEASURE_TIME] = 0.05,
                                  [MEASURE_RATE] = 0.01,
                                  [MEASURE_MEMORY] = 0.05,
                                  [MEASURE_SIZE] = 0.05,
                                  [MEASURE_OTHER] = 0.05}};

const char *const margin_names[MEASURE_OTHER] = {"time", "throughput", "memory", "size"};

static const Metric metrics[] = {
    {"size", "bytes", "executable", MEASURE_SIZE},
    {"ship", "bytes", "bytes to ship", MEASURE_SIZE},
    {"link_time", "ms", "link time", MEASURE_OTHER},
    {"loader", "ms", "loader", MEASURE_TIME},
    {"constructors", "ms", "constructors", MEASURE_TIME},
    {"load", "ms", "load", MEASURE_TIME},
    {"dlopen", "ms", "dlopen", MEASURE_TIME},
    {"ready", "ms", "load + dlopen", MEASURE_TIME},
    {"driver", "ms", "driver", MEASURE_TIME},
    {"context", "ms", "context", MEASURE_TIME},
    {"create", "ms", "cublasCreate", MEASURE_TIME},
    {"set_vector", "ms", "cublasSetVector", MEASURE_TIME},
    {"first_sgemm", "ms", "first SGEMM", MEASURE_TIME},
    {"first_result", "ms", "first result", MEASURE_TIME},
    {"exit", "ms", "exit", MEASURE_TIME},
    {"wall", "ms", "wall time", MEASURE_TIME},
    {"rss", "MiB", "peak RSS", MEASURE_MEMORY},
    {"gpu_memory", "MiB", "GPU memory", MEASURE_MEMORY},
    {"major_faults", "count", "major faults", MEASURE_OTHER},
    {"disk_read", "MiB", "read from disk", MEASURE_OTHER},
    {"tflops", "TFLOP/s", "SGEMM", MEASURE_RATE},
    {"bandwidth", "GB/s", "cublasSetVector", MEASURE_RATE},
    {"sm_clock", "MHz", "SM clock", MEASURE_OTHER},
    {"pace", "ms", "machine pace", MEASURE_OTHER},
};

Metric metric_named(const char *name) {
    for (size_t i = 0; i < COUNT(metrics); i++)
        if (equal(metrics[i].name, name))
            return metrics[i];
    return (Metric){name, "", name, MEASURE_OTHER};
}

const char *metric_names(void) {
    Words names = {0};
    for (size_t i = 0; i < COUNT(metrics); i++)
        PUSH(names, metrics[i].name);
    return join(names, ", ");
}
