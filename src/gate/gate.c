#include "gate/comparison.h"

#include "gate/verdict.h"

#include <math.h>

static const CellId whole_run = {"run", "", "", ""};

Change *add_change(const Comparison *comparison, CellId id, const char *metric, Ruling ruling,
                   const char *note) {
    const Metrics metrics = comparison->new.run->metrics;
    const bool is_declared = metric_find(metrics, metric) != NULL;
    const Change change = {.id = with_toolkit(id, comparison->label),
                           .metric =
                               metric_named(is_declared ? metrics : comparison->old.run->metrics, metric),
                           .ruling = ruling,
                           .before = NAN,
                           .after = NAN,
                           .ratio = {NAN, NAN, NAN},
                           .note = note};
    PUSH(*comparison->changes, change);
    return &comparison->changes->at[comparison->changes->count - 1];
}

static double count_gated(const Run *run) {
    double count = 0;
    EACH (cell, run->cells)
        EACH (series, (*cell)->series)
            count += is_gated(*cell, series);
    return count;
}

static const char *driver_problem_on(Side side) {
    EACH (toolkit, side.run->setting.toolkits)
        if (equal(toolkit->name, side.toolkit))
            return driver_problem(&side.run->setting.gpu, toolkit->version);
    return NULL;
}

static void compare_sides(const Comparison *comparison) {
    const size_t earlier = comparison->changes->count;
    if (driver_problem_on(comparison->new) && !driver_problem_on(comparison->old))
        add_change(comparison, whole_run, "toolkit", RULING_REGRESSION, driver_problem_on(comparison->new));
    compare_facts(comparison);
    compare_cells(comparison);
    compare_samples(comparison);
    for (size_t i = earlier; i < comparison->changes->count; i++)
        if (comparison->changes->at[i].ruling != RULING_SKIPPED)
            return;
    add_change(comparison, whole_run, "rows", RULING_UNDECIDED,
               "the two sides have nothing in common to compare");
}

static void require_complete(const Comparison *comparison, const Run *run, const char *which) {
    if (!run->complete)
        add_change(comparison, whole_run, "complete", RULING_UNDECIDED,
                   format("%s is incomplete; finish it with linklab run --resume", which));
}

Changes gate_toolkits(const Run *run) {
    const Words toolkits = toolkit_names(&run->setting);
    Changes changes = {0};
    Comparison comparison = {.old = {run, toolkits.at[0]},
                             .new = {run, toolkits.at[0]},
                             .label = "",
                             .margins = run->setting.margins,
                             .gated_rows =
                                 count_gated(run) * (double)(toolkits.count - 1) / (double)toolkits.count,
                             .changes = &changes};
    if (toolkits.count > 1)
        require_complete(&comparison, run, "the run");
    for (size_t i = 1; i < toolkits.count; i++) {
        comparison.new.toolkit = toolkits.at[i];
        comparison.label = format("%s vs %s", toolkits.at[i], toolkits.at[0]);
        compare_sides(&comparison);
    }
    return changes;
}

static const char *hardware_difference(const Setting *old, const Setting *new) {
    if (!equal(old->machine.cpu, new->machine.cpu))
        return format("the CPU differs: %s, then %s", old->machine.cpu, new->machine.cpu);
    if (!equal(old->gpu.name, new->gpu.name))
        return format("the GPU differs: %s, then %s", or_else(old->gpu.name, "none"),
                      or_else(new->gpu.name, "none"));
    if (islessgreater(old->gpu.memory_mib, new->gpu.memory_mib))
        return format("the GPU differs: %.0f MiB, then %.0f MiB", old->gpu.memory_mib, new->gpu.memory_mib);
    return NULL;
}

/* What stands in the way of comparing the two runs as wholes. */
static void compare_settings(Comparison *comparison) {
    const Setting *old = &comparison->old.run->setting;
    const Setting *new = &comparison->new.run->setting;
    require_complete(comparison, comparison->old.run, "the old run");
    require_complete(comparison, comparison->new.run, "the new run");
    const char *hardware = hardware_difference(old, new);
    comparison->hardware_differs = hardware != NULL;
    comparison->method_differs = old->format != new->format && comparison->gated_rows > 0;
    if (hardware)
        add_change(comparison, whole_run, "hardware", RULING_UNDECIDED,
                   format("no timing verdict, because %s", hardware));
    if (comparison->method_differs)
        add_change(
            comparison, whole_run, "format", RULING_UNDECIDED,
            format("no timing verdict, because runs of format %d and %d were timed differently; record the "
                   "earlier one again",
                   old->format, new->format));
    if (old->format == new->format && !equal(old->arguments, new->arguments))
        add_change(comparison, whole_run, "arguments", RULING_UNDECIDED,
                   "the program was given other arguments, so it may have done other work");
    if (old->toolkits.count != new->toolkits.count)
        add_change(comparison, whole_run, "toolkits", RULING_UNDECIDED,
                   format("the old run has %zu toolkit%s and the new one %zu", old->toolkits.count,
                          plural(old->toolkits.count), new->toolkits.count));
}

Changes gate_runs(const Run *old, const Run *new, Margins margins) {
    const Words old_toolkits = toolkit_names(&old->setting);
    const Words new_toolkits = toolkit_names(&new->setting);
    Changes changes = {0};
    Comparison comparison = {.old = {old, ""},
                             .new = {new, ""},
                             .label = "",
                             .margins = margins,
                             .gated_rows = count_gated(old),
                             .changes = &changes};
    compare_settings(&comparison);
    for (size_t i = 0; i < old_toolkits.count && i < new_toolkits.count; i++) {
        const char *before = comparison.old.toolkit = old_toolkits.at[i];
        const char *after = comparison.new.toolkit = new_toolkits.at[i];
        comparison.label = equal(before, after) ? before : format("%s vs %s", after, before);
        compare_sides(&comparison);
    }
    return changes;
}

int gate_status(Changes changes) {
    int status = 0;
    EACH (change, changes) {
        if (change->ruling == RULING_REGRESSION)
            return EXIT_FINDING;
        if (change->ruling == RULING_UNDECIDED)
            status = EXIT_UNDECIDED;
    }
    return status;
}
