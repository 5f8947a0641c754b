/* The metrics, headlines and figures that format 1 took for granted. They describe stored runs, so
 * they stay as they are when the manifests change. */
#include "record/schema.h"

#include <limits.h>

static void declare_metrics(Run *run) {
    static const struct {
        const char *name, *unit, *title;
        Measure measure;
        const char *deferred_by;
    } metrics[] = {
        {"size", "bytes", "executable", MEASURE_SIZE, ""},
        {"ship", "bytes", "bytes to ship", MEASURE_SIZE, ""},
        {"link_time", "ms", "link time", MEASURE_OTHER, ""},
        {"dependencies", "", "depends on", MEASURE_OTHER, ""},
        {"opened", "", "maps at start", MEASURE_OTHER, ""},
        {"loader", "ms", "loader", MEASURE_TIME, "dlopen"},
        {"constructors", "ms", "constructors", MEASURE_TIME, "dlopen"},
        {"load", "ms", "load", MEASURE_TIME, "dlopen"},
        {"dlopen", "ms", "dlopen", MEASURE_TIME, ""},
        {"ready", "ms", "load + dlopen", MEASURE_TIME, ""},
        {"driver", "ms", "driver", MEASURE_TIME, ""},
        {"context", "ms", "context", MEASURE_TIME, ""},
        {"create", "ms", "cublasCreate", MEASURE_TIME, ""},
        {"set_vector", "ms", "cublasSetVector", MEASURE_TIME, ""},
        {"first_sgemm", "ms", "first SGEMM", MEASURE_TIME, ""},
        {"first_result", "ms", "first result", MEASURE_TIME, ""},
        {"exit", "ms", "exit", MEASURE_TIME, ""},
        {"wall", "ms", "wall time", MEASURE_TIME, ""},
        {"rss", "MiB", "peak RSS", MEASURE_MEMORY, ""},
        {"gpu_memory", "MiB", "GPU memory", MEASURE_MEMORY, ""},
        {"major_faults", "count", "major faults", MEASURE_OTHER, ""},
        {"disk_read", "MiB", "read from disk", MEASURE_OTHER, ""},
        {"tflops", "TFLOP/s", "SGEMM", MEASURE_RATE, ""},
        {"bandwidth", "GB/s", "cublasSetVector", MEASURE_RATE, ""},
        {"sm_clock", "MHz", "SM clock", MEASURE_OTHER, ""},
        {GAUGE_METRIC, "ms", "machine pace", MEASURE_OTHER, ""},
    };
    for (size_t i = 0; i < COUNT(metrics); i++)
        PUSH(run->metrics, {.name = metrics[i].name,
                            .unit = metrics[i].unit,
                            .title = metrics[i].title,
                            .measure = metrics[i].measure,
                            .deferred_by = metrics[i].deferred_by});
}

/* The order of run.json's keys said which linkage is the baseline. So does the order of the records,
 * which no JSON tool changes. */
static void order_linkages(Run *run) {
    Index first_entry = {0};
    for (size_t i = run->entries.count; i > 0; i--) {
        const RunEntry entry = run->entries.at[i - 1];
        index_put(&first_entry, entry.cell ? entry.cell->id.linkage : entry.fact->id.linkage, i);
    }
    EACH (linkage, run->setting.linkages) {
        const size_t position = index_find(&first_entry, linkage->name);
        linkage->position = position < INT_MAX ? (int)position : INT_MAX;
        /* Only one line was kept, and it was the last toolkit's. */
        EACH (line, linkage->lines)
            line->toolkit = run->setting.toolkits.at[run->setting.toolkits.count - 1].name;
    }
    sort_linkages(&run->setting);
}

static void declare_headlines(Run *run) {
    static const struct {
        const char *experiment, *variant, *metric, *title;
    } headlines[] = {
        {"footprint", "", "ship", "Bytes to ship"},
        {"load", "", "load", "Exec to main"},
        {"load", "cold", "load", "Exec to main, cold cache"},
        {"startup", "", "first_result", "First result"},
        {"throughput", "", "tflops@4096", "SGEMM 4096"},
        {"whole-run", "", "wall", "Whole run"},
        {"hide", "libcudart", HIDING_METRIC, "With libcudart.so hidden"},
        {"throughput", "", IDENTICAL_METRIC, "SGEMM's outputs"},
    };
    for (size_t i = 0; i < COUNT(headlines); i++) {
        const char *variant = headlines[i].variant;
        PUSH(run->headlines,
             {.baseline = {headlines[i].experiment, "", baseline_linkage(&run->setting), variant},
              .name = headlines[i].title,
              .title = headlines[i].title,
              .metric = headlines[i].metric,
              .rival_linkages = WORDS("static", "static-cublas", "static-cudart"),
              .rival_variants = WORDS(variant, variant, variant)});
    }
}

static void declare_command_headline(Run *run) {
    Headline headline = {.baseline = run->cells.at[0]->id,
                         .name = "wall",
                         .title = "Wall time",
                         .metric = "wall",
                         .every_rival = true};
    for (size_t i = 1; i < run->cells.count; i++) {
        const Cell *cell = run->cells.at[i];
        if (cell->plan.role == CELL_CONTROL)
            continue;
        PUSH(headline.rival_linkages, cell->id.linkage);
        PUSH(headline.rival_variants, cell->id.variant);
    }
    PUSH(run->headlines, headline);
}

static void declare_figures(Run *run) {
    static const char phases[] = "load driver context dlopen create set_vector first_sgemm";
    static const char phases_caption[] = "Start-up phases: medians of the rounds that every linkage ran.";
    static const char launches_caption[] = "Every launch, a dot each.";
    static const char ratios_caption[] =
        "Each linkage against the baseline, with 95 % intervals. The control shows the noise floor.";
    static const char size_caption[] =
        "What has to be shipped, besides the system's libraries and the driver.";
    static const char ratios_axis[] = "time or rate / baseline";
    static const char phases_axis[] = "time since exec (ms)";
    /* The groups are separated by commas; "-" is the one without a variant. */
    static const struct {
        const char *name, *experiment;
        FigureKind kind;
        const char *groups, *metrics, *caption, *axis;
    } figures[] = {
        {"phases", "load", FIGURE_PHASES, "", phases, phases_caption, phases_axis},
        {"phases", "startup", FIGURE_PHASES, "-", phases, phases_caption, phases_axis},
        {"launches", "load", FIGURE_LAUNCHES, "", "ready", launches_caption, ""},
        {"launches", "whole-run", FIGURE_LAUNCHES, "", "wall", launches_caption, ""},
        {"launches", "time", FIGURE_LAUNCHES, "", "wall", launches_caption, ""},
        {"launches", "startup", FIGURE_LAUNCHES, "-", "first_result", launches_caption, ""},
        {"ratios", "load", FIGURE_RATIOS, "", "ready", ratios_caption, ratios_axis},
        {"ratios", "startup", FIGURE_RATIOS, "", "first_result", ratios_caption, ratios_axis},
        {"ratios", "throughput", FIGURE_RATIOS, "", "tflops@4096", ratios_caption, ratios_axis},
        {"ratios", "whole-run", FIGURE_RATIOS, "", "wall", ratios_caption, ratios_axis},
        {"ratios", "time", FIGURE_RATIOS, "", "wall", ratios_caption, ratios_axis},
        {"throughput", "throughput", FIGURE_VALUES, "", "tflops",
         "SGEMM by shape (N, or M x N x K, or that x batch): medians with 95 % intervals.", ""},
        {"size", "footprint", FIGURE_NESTED, "", "size ship", size_caption, ""},
        {"size", "tuning", FIGURE_NESTED, "", "size ship", size_caption, ""},
        {"tuning", "tuning", FIGURE_RATIOS, "-,alone", "first_result",
         "The first result with each option, against the baseline with defaults.",
         "time / baseline (left is faster)"},
        {"recipes", "tuning", FIGURE_PHASES, "confirm,confirm cold", phases,
         "Start-up phases of the best recipes and of the baseline: medians of the confirming rounds.",
         phases_axis},
    };
    for (size_t i = 0; i < COUNT(figures); i++) {
        const Words groups = split(figures[i].groups, ",");
        EACH (group, groups)
            *group = equal(*group, "-") ? "" : *group;
        PUSH(run->figures,
             {.experiment = figures[i].experiment,
              .name = figures[i].name,
              .caption = figures[i].caption,
              .axis = figures[i].axis,
              .kind = figures[i].kind,
              .groups = groups,
              .metrics = split(figures[i].metrics, " "),
              .parts = WORDS("executable", "CUDA libraries"),
              .replaces = figures[i].kind == FIGURE_PHASES || figures[i].kind == FIGURE_LAUNCHES});
    }
}

void format1_declare(Run *run) {
    declare_metrics(run);
    order_linkages(run);
    if (run->setting.toolkits.count)
        declare_headlines(run);
    else if (run->cells.count)
        declare_command_headline(run);
    declare_figures(run);
}
