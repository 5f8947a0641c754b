/* Rows for programs: CSV, JSON and JUnit XML. */
#include "report/parts.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name, *text;
    double number;
} Field;

enum { FIELD_COUNT = 17 };

typedef struct {
    Field at[FIELD_COUNT];
} Fields;

static Fields fields_of(const Row *row) {
    return (Fields){{{"experiment", row->id.experiment, 0},
                     {"toolkit", row->id.toolkit, 0},
                     {"linkage", row->id.linkage, 0},
                     {"variant", row->id.variant, 0},
                     {"metric", row->metric, 0},
                     {"unit", isnan(row->value.middle) ? "" : metric_named(row->metric).unit, 0},
                     {"n", NULL, row->n ? (double)row->n : NAN},
                     {"median", NULL, row->value.middle},
                     {"low", NULL, row->value.low},
                     {"high", NULL, row->value.high},
                     {"ratio", NULL, row->ratio.middle},
                     {"ratio_low", NULL, row->ratio.low},
                     {"ratio_high", NULL, row->ratio.high},
                     {"verdict", row->verdict, 0},
                     {"note", row->note, 0},
                     {"baseline", NULL, row->baseline},
                     {"gate", row->gated ? change_name(row->change) : "", 0}}};
}

/* A spreadsheet would run text that begins like a formula; an apostrophe keeps it text. */
static const char *csv_text(const char *raw) {
    const char *text = one_line(raw), *start = text + strspn(text, " ");
    if (*start && strchr("=+-@", *start))
        text = format("'%s", text);
    return strpbrk(text, ",\";") ? format("\"%s\"", replaced(text, "\"", "\"\"")) : text;
}

const char *csv_header(void) {
    const Row blank = row_new((CellId){"", "", "", ""}, "");
    const Fields fields = fields_of(&blank);
    Text text = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        text_add(&text, "%s,", fields.at[i].name);
    return format("%srun\n", text.at);
}

const char *csv_rows(Rows rows, const char *run_name) {
    Text text = {0};
    EACH (row, rows) {
        const Fields fields = fields_of(row);
        for (const Field *field = fields.at; field < fields.at + FIELD_COUNT; field++)
            if (field->text || !isfinite(field->number))
                text_add(&text, "%s,", csv_text(or_else(field->text, "")));
            else
                text_add(&text, field->number == floor(field->number) ? "%.0f," : "%.6g,", field->number);
        text_add(&text, "%s\n", csv_text(run_name));
    }
    return text_of(text);
}

json_t *json_rows(Rows rows) {
    json_t *array = json_array();
    EACH (row, rows) {
        const Fields fields = fields_of(row);
        json_t *object = json_object();
        for (const Field *field = fields.at; field < fields.at + FIELD_COUNT; field++)
            if (field->text)
                set_text(object, field->name, field->text);
            else if (isfinite(field->number))
                set_number(object, field->name, field->number);
            else
                json_object_set_new(object, field->name, json_null());
        json_array_append_new(array, object);
    }
    return array;
}

/* An undecided row is an error, not a skip: it must not look like a pass. */
static const char *junit_outcome(const Row *row) {
    if (row->gated)
        return row->change == CHANGE_REGRESSION  ? "failure"
               : row->change == CHANGE_UNDECIDED ? "error"
                                                 : NULL;
    return equal(row->verdict, "broken") ? "failure" : equal(row->verdict, "skipped") ? "skipped" : NULL;
}

const char *junit_text(const char *suite, Rows rows) {
    Text cases = {0};
    size_t tests = 0, failures = 0, errors = 0, skipped = 0;
    EACH (row, rows) {
        const char *outcome = junit_outcome(row);
        if (!row->gated && !outcome && !equal(row->verdict, "held"))
            continue;
        tests++;
        failures += equal(outcome, "failure");
        errors += equal(outcome, "error");
        skipped += equal(outcome, "skipped");
        text_add(&cases, "  <testcase classname=\"%s\" name=\"%s\">",
                 xml_text(trimmed(format("%s %s", row->id.experiment, row->id.toolkit))),
                 xml_text(trimmed(format("%s %s", cell_text(row->id), row->metric))));
        if (outcome)
            text_add(&cases, "<%s message=\"%s\"/>", outcome,
                     xml_text(one_line(trimmed(format("%s %s", ratio_text(row->ratio), row->note)))));
        text_add(&cases, "</testcase>\n");
    }
    return format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                  "skipped=\"%zu\">\n%s</testsuite>\n",
                  xml_text(suite), tests, failures, errors, skipped, text_of(cases));
}
