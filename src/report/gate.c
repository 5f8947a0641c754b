#include "report/gate.h"

#include <stdlib.h>

Row *add_change(const Comparison *comparison, CellId id, const char *metric, Change change,
                const char *note) {
    id.toolkit = comparison->label;
    Row row = row_new(id, metric);
    row.gated = true;
    row.change = change;
    row.note = note;
    PUSH(*comparison->rows, row);
    return &comparison->rows->at[comparison->rows->count - 1];
}

static double count_gated(const Run *run) {
    double count = 0;
    EACH (cell, run->cells)
        EACH (series, (*cell)->series)
            count += plan_lists(*cell, "gate", series) && !equal((*cell)->id.linkage, CONTROL_LINKAGE);
    return count;
}

Rows compare_toolkits(const Run *run) {
    const Words toolkits = run_toolkits(run);
    Rows rows = {0};
    for (size_t i = 1; i < toolkits.count; i++) {
        const Comparison comparison = {{run, toolkits.at[0]},
                                       {run, toolkits.at[i]},
                                       format("%s vs %s", toolkits.at[i], toolkits.at[0]),
                                       run_margins(run),
                                       NULL,
                                       &rows};
        compare_exact(&comparison);
        compare_timings(&comparison,
                        count_gated(run) * (double)(toolkits.count - 1) / (double)toolkits.count);
    }
    return rows;
}

static const char *value_of(const json_t *value) {
    if (!value || json_is_string(value))
        return or_else(json_string_value(value), "none");
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(6));
    const char *copy = format("%s", text);
    free(text);
    return copy;
}

static void differ_in(Differences *differences, const char *label, const json_t *old, const json_t *new,
                      const char *keys) {
    const Words names = split(keys, " ");
    EACH (name, names) {
        const char *before = value_of(json_object_get(old, *name)),
                   *after = value_of(json_object_get(new, *name));
        if (!equal(before, after))
            PUSH(*differences,
                 WORDS(trimmed(format("%s %s", label, replaced(*name, "_", " "))), before, after));
    }
}

Differences setting_differences(const Run *old, const Run *new) {
    const json_t *a = old->header, *b = new->header;
    Differences differences = {0};
    differ_in(&differences, "", json_object_get(a, "machine"), json_object_get(b, "machine"),
              "cpu cpus pinned_cpus memory_gib system kernel glibc huge_pages governor");
    differ_in(&differences, "GPU", json_object_get(a, "gpu"), json_object_get(b, "gpu"),
              "name memory_mib driver power_limit_mw max_sm_clock_mhz persistence");
    differ_in(&differences, "", a, b, "compiler linklab quick workload");
    const json_t *old_toolkits = json_object_get(a, "toolkits"),
                 *new_toolkits = json_object_get(b, "toolkits");
    for (size_t i = 0; i < json_array_size(old_toolkits) || i < json_array_size(new_toolkits); i++)
        differ_in(&differences, i ? format("toolkit %zu", i + 1) : "toolkit", json_array_get(old_toolkits, i),
                  json_array_get(new_toolkits, i), "version cublas layout static_cublas");
    return differences;
}

static const char *hardware_difference(const Run *old, const Run *new) {
    const Differences differences = setting_differences(old, new);
    EACH (difference, differences)
        if (words_have(WORDS("cpu", "GPU name", "GPU memory mib"), difference->at[0]))
            return format("no timing verdict, because the %s differs: %s, then %s",
                          equal(difference->at[0], "cpu") ? "CPU" : "GPU", difference->at[1],
                          difference->at[2]);
    return NULL;
}

Rows compare_runs(const Run *old, const Run *new, Margins margins) {
    const Words old_toolkits = run_toolkits(old), new_toolkits = run_toolkits(new);
    const CellId whole = {"run", "", "", ""};
    Rows rows = {0};
    Comparison comparison = {
        .label = "", .margins = margins, .no_timing = hardware_difference(old, new), .rows = &rows};
    if (!old->complete || !new->complete)
        add_change(&comparison, whole, "complete", CHANGE_UNDECIDED,
                   format("the %s run is incomplete; finish it with linklab run --resume",
                          old->complete ? "new" : "old"));
    if (comparison.no_timing)
        add_change(&comparison, whole, "hardware", CHANGE_UNDECIDED, comparison.no_timing);
    if (old_toolkits.count > new_toolkits.count)
        add_change(&comparison, whole, "toolkits", CHANGE_UNDECIDED,
                   "the new run has fewer toolkits than the old");
    for (size_t i = 0; i < old_toolkits.count && i < new_toolkits.count; i++) {
        comparison.old = (Side){old, old_toolkits.at[i]};
        comparison.new = (Side){new, new_toolkits.at[i]};
        comparison.label = equal(old_toolkits.at[i], new_toolkits.at[i])
                               ? old_toolkits.at[i]
                               : format("%s vs %s", new_toolkits.at[i], old_toolkits.at[i]);
        compare_exact(&comparison);
        /* Each row is tested twice: as it is, and against its run's baseline. */
        compare_timings(&comparison, 2 * count_gated(old));
    }
    if (!rows.count)
        add_change(&comparison, whole, "rows", CHANGE_UNDECIDED,
                   "the two runs have nothing in common to compare");
    return rows;
}

int gate_status(Rows changes) {
    Change worst = CHANGE_NONE;
    EACH (row, changes)
        worst = row->change > worst ? row->change : worst;
    return worst == CHANGE_REGRESSION ? EXIT_FINDING : worst == CHANGE_UNDECIDED ? EXIT_UNDECIDED : 0;
}

const char *change_name(Change change) {
    static const char *const names[] = {"ok", "changed", "better", "undecided", "regression"};
    return names[change];
}
