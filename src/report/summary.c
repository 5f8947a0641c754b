/* The first screen of a report: what a forum post needs. */
#include "report/parts.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *experiment, *variant, *metric, *title;
} headlines[] = {
    {"footprint", "", "ship", "Bytes to ship"},           {"load", "", "load", "Exec to main"},
    {"load", "cold", "load", "Exec to main, cold cache"}, {"startup", "", "first_result", "First result"},
    {"throughput", "4096", "tflops", "SGEMM 4096"},       {"whole-run", "", "wall", "Whole run"},
};

static const Row *headline_row(const Results *results, size_t index, const char *toolkit,
                               const char *linkage) {
    return find_row(results->rows,
                    (CellId){headlines[index].experiment, toolkit, linkage, headlines[index].variant},
                    headlines[index].metric);
}

static const char *baseline_of(const Run *run) {
    return or_else(json_object_iter_key(json_object_iter(json_object_get(run->header, "linkages"))), "");
}

/* Static cuBLAS is the question; a toolkit without it can still answer for the runtime. */
static const char *rival_of(const Results *results, const char *toolkit) {
    const Words rivals = WORDS("static", "static-cublas", "static-cudart");
    EACH (rival, rivals)
        for (size_t i = 0; i < COUNT(headlines); i++)
            if (headline_row(results, i, toolkit, *rival))
                return *rival;
    return "";
}

/* Whether the baseline differed from itself by as much as this row does from it. */
static bool control_matches(const Results *results, const Row *row) {
    CellId id = row->id;
    id.linkage = CONTROL_LINKAGE;
    const Row *control = find_row(results->rows, id, row->metric);
    return control && row_differs(control) &&
           fabs(log(control->ratio.middle)) >= fabs(log(row->ratio.middle));
}

static const char *comparison_sentence(const Results *results, const char *title, const Row *row,
                                       const Row *base) {
    const Measure measure = metric_named(row->metric).measure;
    const char *name = row->id.linkage, *against = base->id.linkage;
    const char *numbers = format("%s against %s; ratio %s", value_text(row->metric, row->value.middle),
                                 value_text(row->metric, row->baseline), ratio_text(row->ratio));
    if (equal(row->verdict, "same"))
        return format("%s: %s and %s are the same to within %g %%, at %s.", title, name, against,
                      100 * run_margins(results->run).of[measure], numbers);
    if (equal(row->verdict, "inconclusive"))
        return format("%s: %zu round%s cannot tell %s from %s, at %s.", title, row->n, plural(row->n), name,
                      against, numbers);
    if (control_matches(results, row))
        return format("%s: %s differs from %s by no more than the control does, at %s.", title, name, against,
                      numbers);
    return format("%s: %s is %s than %s, at %s.", title, name, row->verdict, against, numbers);
}

static void add_hiding(Words *findings, const Results *results, const char *toolkit, const char *rival) {
    const Row *row = find_row(results->rows, (CellId){"hide", toolkit, rival, "libcudart"}, "outcome");
    const Row *base =
        find_row(results->rows, (CellId){"hide", toolkit, baseline_of(results->run), "libcudart"}, "outcome");
    if (row && base && equal(row->verdict, "held") && equal(base->verdict, "held"))
        PUSH(*findings,
             format("With libcudart.so hidden, %s: %s; %s: %s.", rival, get_text(row->record, "observed"),
                    base->id.linkage, get_text(base->record, "observed")));
}

static void add_checks(Words *findings, Rows rows, const char *toolkit) {
    size_t identical = 0, different = 0, held = 0, broken = 0, skipped = 0;
    EACH (row, rows) {
        if (!equal(row->id.toolkit, toolkit))
            continue;
        const bool is_step =
            json_object_get(row->record, "claim") && !equal(get_text(row->record, "role"), "setup");
        const bool is_output = equal(row->metric, "identical") && equal(row->id.experiment, "throughput");
        identical += is_output && equal(row->verdict, "held");
        different += is_output && equal(row->verdict, "broken");
        held += is_step && equal(row->verdict, "held");
        broken += is_step && equal(row->verdict, "broken");
        skipped += is_step && equal(row->verdict, "skipped");
    }
    if (identical + different > 1)
        PUSH(*findings, different ? "SGEMM's outputs are not bit-identical across linkages."
                                  : "SGEMM's outputs are bit-identical in every linkage measured.");
    if (held + broken)
        PUSH(*findings, format("Of the claims about classic linking disputes, %zu held, %zu broke and %zu "
                               "could not be tried here.",
                               held, broken, skipped));
}

static void add_commands(Words *findings, const Results *results) {
    EACH (row, results->rows) {
        const Cell *base = is_watched(row) && equal(row->id.experiment, "time")
                               ? run_baseline(results->run, row->cell)
                               : NULL;
        const Row *base_row = base ? find_row(results->rows, base->id, row->metric) : NULL;
        if (base_row && *row->verdict && !equal(row->id.linkage, CONTROL_LINKAGE))
            PUSH(*findings, comparison_sentence(results, "Wall time", row, base_row));
    }
}

Words findings_of(const Results *results) {
    const char *toolkit = run_toolkits(results->run).at[0], *rival = rival_of(results, toolkit);
    Words findings = {0};
    if (results->changes.count)
        PUSH(findings, format("Against CUDA %s, which the rest of this summary is about: %s", toolkit,
                              changes_sentence(results->changes)));
    for (size_t i = 0; i < COUNT(headlines); i++) {
        const Row *row = headline_row(results, i, toolkit, rival),
                  *base = headline_row(results, i, toolkit, baseline_of(results->run));
        if (row && base && *row->verdict)
            PUSH(findings, comparison_sentence(results, headlines[i].title, row, base));
    }
    add_commands(&findings, results);
    add_hiding(&findings, results, toolkit, rival);
    add_checks(&findings, results->rows, toolkit);
    const json_t *recipe =
        run_record(results->run, "recipe", (CellId){.experiment = "tuning", .toolkit = toolkit}, "warm");
    if (recipe && confirmed_row(results, recipe) && equal(confirmed_row(results, recipe)->verdict, "faster"))
        PUSH(findings, format("%s: %s. %s Its costs are under recipes.", get_text(recipe, "title"),
                              recipe_name(recipe), recipe_sentence(results, recipe)));
    return findings;
}

static void add_headline_table(Document *document, const Results *results) {
    const char *toolkit = run_toolkits(results->run).at[0], *base = baseline_of(results->run),
               *rival = rival_of(results, toolkit);
    Table table = {0};
    PUSH(table, WORDS(format("CUDA %s", toolkit), base, rival, format("%s / %s", rival, base), "verdict",
                      "control"));
    for (size_t i = 0; i < COUNT(headlines); i++) {
        const Row *left = headline_row(results, i, toolkit, base),
                  *right = headline_row(results, i, toolkit, rival);
        const Row *control = headline_row(results, i, toolkit, CONTROL_LINKAGE);
        if (left)
            PUSH(table, WORDS(headlines[i].title, value_text(left->metric, left->value.middle),
                              right ? value_text(right->metric, right->value.middle) : "",
                              right ? ratio_text(right->ratio) : "", right ? right->verdict : "",
                              control ? ratio_text(control->ratio) : ""));
    }
    add_table(document, table);
}

const char *gpu_text(const Run *run) {
    const json_t *gpu = json_object_get(run->header, "gpu");
    return *get_text(gpu, "name")
               ? format("%s, driver %s", get_text(gpu, "name"), or_else(get_text(gpu, "driver"), "unknown"))
           : gpu ? "no GPU"
                 : "";
}

const char *setting_text(const Run *run) {
    const json_t *machine = json_object_get(run->header, "machine"), *toolkit;
    Words parts = *gpu_text(run) ? WORDS(gpu_text(run)) : (Words){0};
    size_t index;
    json_array_foreach (json_object_get(run->header, "toolkits"), index, toolkit)
        PUSH(parts, format("CUDA %s with cuBLAS %s", get_text(toolkit, "name"), get_text(toolkit, "cublas")));
    PUSH(parts, format("%s, %s, glibc %s", get_text(machine, "cpu"), get_text(machine, "system"),
                       get_text(machine, "glibc")));
    PUSH(parts,
         format("linklab %s, %.10s", get_text(run->header, "linklab"), get_text(run->header, "started")));
    return format("%s.", join(parts, "; "));
}

static const char *title_of(const Run *run) {
    if (!json_object_get(run->header, "linkages"))
        return "linklab: paired timing";
    return format("linklab: static or dynamic cuBLAS? CUDA %s, %s", join(run_toolkits(run), " and "),
                  or_else(get_text(json_object_get(run->header, "gpu"), "name"), "no GPU"));
}

void add_summary(Document *document, const Results *results) {
    const Run *run = results->run;
    add_text(document, BLOCK_TITLE, title_of(run));
    const Words cautions = cautions_of(results);
    EACH (caution, cautions)
        add_text(document, BLOCK_WARNING, *caution);
    add_list(document, findings_of(results));
    add_headline_table(document, results);
    add_text(document, BLOCK_PARAGRAPH,
             format("%s Medians; ratios are paired, with 95 %% intervals. To reproduce:", setting_text(run)));
    add_text(document, BLOCK_CODE,
             or_else(get_text(run->header, "reproduce"), get_text(run->header, "command")));
}
