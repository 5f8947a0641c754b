/* A section for each experiment, and the tables of its facts. */
#include "report/sections.h"
#include "report/wording.h"

static Rows rows_of(Rows all, const char *experiment, const char *toolkit) {
    Rows rows = {0};
    EACH (row, all)
        if (equal(row->id.experiment, experiment) && equal(row->id.toolkit, toolkit))
            PUSH(rows, *row);
    return rows;
}

static Metrics metrics_of_kind(Rows rows, FactKind kind) {
    Metrics metrics = {0};
    EACH (row, rows)
        if (is_fact(row, kind) && !metric_find(metrics, row->metric.name))
            PUSH(metrics, row->metric);
    return metrics;
}

/* The last of the sizes is taken for the whole, and gets a column for its ratio. */
static const Metric *whole_size(Metrics metrics) {
    const Metric *whole = NULL;
    EACH (metric, metrics)
        if (metric->measure == MEASURE_SIZE)
            whole = metric;
    return whole;
}

static Words fact_line(const Results *results, CellId id, Metrics metrics) {
    Words line = WORDS(cell_text(id));
    EACH (metric, metrics) {
        const Row *row = find_row(results, id, metric->name);
        if (!row)
            PUSH(line, "");
        else
            PUSH(line, is_fact(row, FACT_NUMBER) ? value_text(*metric, row->value.middle) : row->note);
        if (metric == whole_size(metrics))
            PUSH(line, row ? ratio_text(row->ratio) : "");
    }
    return line;
}

/* A line for each linkage, and a column for each metric. */
static void add_facts(Document *document, const Results *results, Rows rows, FactKind kind) {
    const Metrics metrics = metrics_of_kind(rows, kind);
    Words header = WORDS("linkage");
    EACH (metric, metrics) {
        PUSH(header, metric->title);
        if (metric == whole_size(metrics))
            PUSH(header, "ratio");
    }
    Table table = {0};
    Words lines = {0};
    PUSH(table, header);
    EACH (row, rows)
        if (is_fact(row, kind) && !words_have(lines, cell_text(row->id))) {
            PUSH(lines, cell_text(row->id));
            PUSH(table, fact_line(results, row->id, metrics));
        }
    add_table(document, table);
}

static void add_hiding(Document *document, Rows rows) {
    Table table = {0};
    Words proofs = {0};
    PUSH(table, WORDS("hidden", "linkage", "expected", "observed", "verdict", "proof"));
    EACH (row, rows)
        if (is_fact(row, FACT_HIDING) && row->status != STATUS_SKIPPED)
            PUSH(table,
                 WORDS(row->id.variant, row->id.linkage, row->fact->expected, row->fact->observed,
                       verdict_word(row), format("%zu", words_position(&proofs, row->fact->proof) + 1)));
    add_table(document, table);
    Words notes = {0};
    EACH (proof, proofs)
        PUSH(notes, format("Proof %td: %s.", proof - proofs.at + 1, *proof));
    add_list(document, notes);
}

static void add_remarks(Document *document, Rows rows) {
    EACH (row, rows)
        if (is_fact(row, FACT_REMARK))
            add_text(document, BLOCK_PARAGRAPH, row->fact->note);
}

/* A remark's listing is what the reader is told to copy, unless it would fill the terminal. */
static void add_listings(Document *document, Rows rows) {
    enum { MOST_LINES = 24 };
    Words shown = {0};
    EACH (row, rows)
        if (row->fact && *row->fact->listing && !words_have(shown, row->fact->listing)) {
            PUSH(shown, row->fact->listing);
            const bool is_long = split(row->fact->listing, "\n").count > MOST_LINES;
            document->in_detail = is_long || !is_fact(row, FACT_REMARK);
            add_text(document, BLOCK_CODE, row->fact->listing);
        }
    document->in_detail = false;
}

/* What the reason for a skip is about: the library that was to be hidden, the case, the linkage or the step.
 */
static const char *skipped_name(const Row *row) {
    const bool by_variant = is_fact(row, FACT_HIDING) || (is_fact(row, FACT_CHECK) && *row->id.variant);
    return by_variant ? row->id.variant : or_else(row->id.linkage, row->metric.name);
}

/* What broke and has no table of its own, and what was skipped. Each cause is given once. */
static void add_exceptions(Document *document, Rows rows, Status status, const char *lead) {
    Words causes = {0};
    LIST(Words) names = {0};
    EACH (row, rows) {
        const bool is_shown =
            status == STATUS_BROKEN && (is_fact(row, FACT_HIDING) || is_fact(row, FACT_STEP));
        if (row->status != status || is_shown)
            continue;
        const size_t cause = words_position(&causes, status == STATUS_SKIPPED ? row->fact->note : row->note);
        if (cause == names.count)
            PUSH(names, {0});
        words_add_once(&names.at[cause], status == STATUS_SKIPPED ? skipped_name(row) : cell_text(row->id));
    }
    Words lines = {0};
    for (size_t i = 0; i < names.count; i++)
        PUSH(lines, format("%s (%s): %s.", lead, join(names.at[i], status == STATUS_SKIPPED ? ", " : "; "),
                           causes.at[i]));
    add_list(document, lines);
}

static void add_experiment(Document *document, const Results *results, const ExperimentRecord *experiment) {
    const Words toolkits = toolkit_names(&results->run->setting);
    add_text(document, BLOCK_HEADING, experiment->name);
    add_text(document, BLOCK_PARAGRAPH, experiment->question);
    EACH (toolkit, toolkits) {
        const Rows rows = rows_of(results->rows, experiment->name, *toolkit);
        if (toolkits.count > 1)
            add_text(document, BLOCK_SUBHEADING, format("CUDA %s", *toolkit));
        if (!rows.count)
            add_text(document, BLOCK_PARAGRAPH, "No results.");
        add_remarks(document, rows);
        add_timings(document, results->run, experiment, rows);
        add_facts(document, results, rows, FACT_NUMBER);
        document->in_detail = true;
        if (experiment->lists_files)
            add_facts(document, results, rows, FACT_LIST);
        document->in_detail = false;
        add_hiding(document, rows);
        add_dispute(document, rows);
        add_exceptions(document, rows, STATUS_BROKEN, "Broken");
        add_exceptions(document, rows, STATUS_SKIPPED, "Skipped");
        add_listings(document, rows);
    }
}

/* Toolkits that take the same line share it. */
static void add_link_line(Words *texts, const Setting *setting, const LinkageSetting *linkage) {
    Words distinct = {0};
    EACH (line, linkage->lines)
        words_add_once(&distinct, join(line->commands, "\n"));
    EACH (commands, distinct) {
        Words toolkits = {0};
        EACH (line, linkage->lines)
            if (equal(join(line->commands, "\n"), *commands))
                PUSH(toolkits, line->toolkit);
        const char *whose =
            toolkits.count < setting->toolkits.count ? format(" (CUDA %s)", listed(toolkits)) : "";
        PUSH(*texts, format("%s\n%s", one_line(format("# %s%s: %s", linkage->name, whose, linkage->summary)),
                            *commands));
    }
}

static void add_link_lines(Document *document, const Setting *setting) {
    Words texts = {0};
    EACH (linkage, setting->linkages)
        add_link_line(&texts, setting, linkage);
    if (!texts.count)
        return;
    document->in_detail = true;
    add_text(document, BLOCK_HEADING, "linkages");
    add_text(document, BLOCK_PARAGRAPH,
             format("Compiler: %s. $CUDA_LIB is the toolkit's library folder; the C files are in linklab's "
                    "experiments/workload.",
                    setting->compiler));
    add_text(document, BLOCK_CODE, join(texts, "\n"));
    document->in_detail = false;
}

void add_experiments(Document *document, const Results *results) {
    EACH (experiment, results->run->experiments)
        add_experiment(document, results, experiment);
    add_link_lines(document, &results->run->setting);
}
