#include "report/parts.h"

#include "base/files.h"
#include "base/privacy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FILE_WIDTH = 120 };

static const char *name_of(const Run *run) {
    return run->folder ? one_line(scrubbed(base_name(or_else(real_path(run->folder), run->folder)))) : "";
}

Results results_of(const Run *run) {
    return (Results){run, name_of(run), run_rows(run), compare_toolkits(run)};
}

const char *terminal_text(const Document *document) {
    struct winsize window = {0};
    const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0;
    double columns = window.ws_col ? window.ws_col : FILE_WIDTH;
    double wanted;
    if (parse_number(or_else(getenv("COLUMNS"), ""), 20, 10000, &wanted))
        columns = wanted;
    return render_terminal(document, (size_t)columns,
                           is_terminal && !or_else(getenv("NO_COLOR"), NULL) &&
                               !equal(getenv("TERM"), "dumb"));
}

static const char *render(const Document *document, Format format) {
    return format == FORMAT_MARKDOWN ? render_markdown(document)
           : format == FORMAT_HTML   ? render_html(document)
                                     : terminal_text(document);
}

static const char *json_text(json_t *value) {
    char *text = json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    const char *copy = format("%s\n", text);
    free(text);
    json_decref(value);
    return copy;
}

static Document run_document(const Results *results, Figures figures) {
    Document document = {0};
    add_summary(&document, results);
    if (results->changes.count) {
        add_text(&document, BLOCK_HEADING, "toolkits");
        add_text(&document, BLOCK_PARAGRAPH,
                 format("Against CUDA %s, in the same rounds: %s", run_toolkits(results->run).at[0],
                        changes_sentence(results->changes)));
        add_changes(&document, results->changes);
    }
    document.in_detail = true;
    if (figures.count && figures.at[0].svg.count)
        add_text(&document, BLOCK_HEADING, "figures");
    document.in_detail = false;
    EACH (figure, figures)
        if (figure->svg.count)
            add_figure(&document, figure->caption,
                       figure->png.count ? format("figures/%s.png", figure->name) : NULL, figure->svg.at);
    add_experiments(&document, results);
    add_recipes(&document, results);
    return document;
}

static Rows all_rows(const Results *results) {
    Rows rows = {0};
    EACH (row, results->rows)
        PUSH(rows, *row);
    EACH (row, results->changes)
        PUSH(rows, *row);
    if (!results->run->complete) {
        Row row = row_new((CellId){"run", "", "", ""}, "complete");
        row.verdict = "broken";
        row.note = "the run is incomplete";
        PUSH(rows, row);
    }
    return rows;
}

static json_t *run_json(const Results *results) {
    return json_pack("{ss sb sO so so so}", "name", results->name, "complete", results->run->complete, "run",
                     results->run->header, "cautions", words_to_json(cautions_of(results)), "findings",
                     words_to_json(findings_of(results)), "rows", json_rows(all_rows(results)));
}

static const char *export_runs(ResultsList runs, Format format) {
    if (format == FORMAT_JUNIT)
        return junit_text("linklab run", all_rows(runs.at));
    if (format == FORMAT_JSON && runs.count == 1)
        return json_text(run_json(runs.at));
    Words tables = WORDS(csv_header());
    json_auto_t *list = json_array();
    EACH (results, runs)
        if (format == FORMAT_CSV)
            PUSH(tables, csv_rows(all_rows(results), results->name));
        else
            json_array_append_new(list, run_json(results));
    return format == FORMAT_CSV ? join(tables, "") : json_text(json_pack("{sO}", "runs", list));
}

const char *report_runs(ResultsList runs, Format format) {
    if (format == FORMAT_CSV || format == FORMAT_JSON || format == FORMAT_JUNIT)
        return export_runs(runs, format);
    Document document = {0};
    if (runs.count > 1) {
        add_side_by_side(&document, runs);
    } else {
        const Figures figures = format == FORMAT_HTML ? figures_of(runs.at) : (Figures){0};
        figures_draw(figures, false);
        document = run_document(runs.at, figures);
    }
    return render(&document, format);
}

void report_write(const Results *results) {
    const char *folder = results->run->folder;
    const Figures figures = figures_of(results);
    figures_draw(figures, true);
    EACH (figure, figures) {
        if (figure->svg.count) {
            make_folders(path_join(folder, "figures"));
            write_file(format("%s/figures/%s.svg", folder, figure->name), figure->svg.at);
        }
        if (figure->png.count)
            write_bytes(format("%s/figures/%s.png", folder, figure->name), figure->png.at, figure->png.count);
    }
    const Document document = run_document(results, figures);
    const ResultsList one = {.at = (Results *)results, .count = 1};
    write_file(path_join(folder, "report.txt"), render_terminal(&document, FILE_WIDTH, false));
    write_file(path_join(folder, "report.md"), render_markdown(&document));
    write_file(path_join(folder, "report.html"), render_html(&document));
    write_file(path_join(folder, "report.csv"), export_runs(one, FORMAT_CSV));
    write_file(path_join(folder, "report.json"), export_runs(one, FORMAT_JSON));
}

static const char *gate_word(Rows changes) {
    const int status = gate_status(changes);
    return status == EXIT_FINDING ? "regression" : status == EXIT_UNDECIDED ? "undecided" : "pass";
}

static Words comparison_cautions(const Run *old, const Run *new) {
    const Words of_old = gpu_cautions(old), of_new = gpu_cautions(new);
    Words cautions = {0};
    EACH (caution, of_old)
        PUSH(cautions, format("The old run: %s", *caution));
    EACH (caution, of_new)
        PUSH(cautions, format("The new run: %s", *caution));
    return cautions;
}

static json_t *comparison_json(Words cautions, Differences differences, Rows changes) {
    json_t *list = json_array();
    EACH (difference, differences)
        json_array_append_new(list, json_pack("{ss ss ss}", "what", difference->at[0], "old",
                                              difference->at[1], "new", difference->at[2]));
    return json_pack("{ss so so so}", "gate", gate_word(changes), "cautions", words_to_json(cautions),
                     "differences", list, "rows", json_rows(changes));
}

const char *report_comparison(const Run *old, const Run *new, Rows changes, Format chosen) {
    const Differences differences = setting_differences(old, new);
    const Words cautions = comparison_cautions(old, new);
    if (chosen == FORMAT_JUNIT)
        return junit_text("linklab compare", changes);
    if (chosen == FORMAT_JSON)
        return json_text(comparison_json(cautions, differences, changes));
    if (chosen == FORMAT_CSV)
        return format("%s%s", csv_header(), csv_rows(changes, name_of(new)));
    Document document = {0};
    add_text(&document, BLOCK_TITLE, format("linklab: %s against %s", name_of(new), name_of(old)));
    EACH (caution, cautions)
        add_text(&document, BLOCK_WARNING, *caution);
    Table table = {0};
    PUSH(table, WORDS("differs", "old", "new"));
    EACH (difference, differences)
        PUSH(table, *difference);
    add_table(&document, table);
    if (!differences.count)
        add_text(&document, BLOCK_PARAGRAPH, "The two environments are the same in all that is recorded.");
    add_text(&document, BLOCK_PARAGRAPH,
             format("Gate: %s, with %s", gate_word(changes), changes_sentence(changes)));
    add_changes(&document, changes);
    return render(&document, chosen);
}
