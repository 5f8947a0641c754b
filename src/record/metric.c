#include "record/metric.h"

#include <math.h>
#include <string.h>

const char *const measure_names[MEASURE_COUNT + 1] = {"time", "throughput", "memory", "size", "other"};

const Margins default_margins = {.of = {[MEASURE_TIME] = 0.05,
                                        [MEASURE_RATE] = 0.01,
                                        [MEASURE_MEMORY] = 0.05,
                                        [MEASURE_SIZE] = 0.05,
                                        [MEASURE_OTHER] = 0.05}};

const Metric *metric_find(Metrics metrics, const char *key) {
    const size_t length = strcspn(key, "@");
    EACH (metric, metrics)
        if (strncmp(metric->name, key, length) == 0 && !metric->name[length])
            return metric;
    return NULL;
}

Metric metric_named(Metrics metrics, const char *key) {
    const Metric *metric = metric_find(metrics, key);
    if (metric)
        return *metric;
    return (Metric){.name = key, .unit = "", .title = key, .measure = MEASURE_OTHER, .deferred_by = ""};
}

double reading_of(Readings readings, const char *key) {
    EACH (reading, readings)
        if (equal(reading->key, key))
            return reading->value;
    return NAN;
}

void set_reading(Readings *readings, const char *key, double value) {
    EACH (reading, *readings)
        if (equal(reading->key, key)) {
            reading->value = value;
            return;
        }
    PUSH(*readings, {key, value});
}
