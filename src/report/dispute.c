/* A dispute's steps, each with its commands and its key line, ready to paste. */
#include "report/parts.h"

#include <stdlib.h>

/* More instances of a step than this are a matrix: a table, and the commands of one. */
enum { MOST_SPELT_OUT = 8 };

static int by_position(const void *a, const void *b) {
    const double first = get_number(((const Row *)a)->record, "position"),
                 second = get_number(((const Row *)b)->record, "position");
    return (first > second) - (first < second);
}

static void add_transcript(Document *document, const Row *row) {
    const json_t *step = row->record;
    const char *stand_in = get_text(step, "stand_in"), *role = get_text(step, "role");
    add_text(document, BLOCK_PARAGRAPH,
             format("%s (%s): %s%s",
                    *row->verdict ? (equal(row->verdict, "held") ? "Held" : "BROKEN") : "Observed",
                    *row->verdict ? role : get_text(step, "observed"), get_text(step, "claim"),
                    *stand_in ? format(" Stand-in: %s.", stand_in) : ""));
    Words lines = get_words(step, "commands");
    EACH (line, lines)
        *line = format("$ %s", *line);
    if (*get_text(step, "output"))
        PUSH(lines, get_text(step, "output"));
    add_text(document, BLOCK_CODE, join(lines, "\n"));
}

static void add_step(Document *document, const Row *first, size_t instances) {
    Table matrix = {0};
    PUSH(matrix, WORDS("case", "expected", "observed", "verdict"));
    for (const Row *row = first; row < first + instances; row++) {
        document->in_detail = !equal(row->verdict, "broken");
        if (instances > MOST_SPELT_OUT)
            PUSH(matrix, WORDS(row->id.variant, get_text(row->record, "expected"),
                               get_text(row->record, "observed"), row->verdict));
        if (row == first || instances <= MOST_SPELT_OUT || !document->in_detail)
            add_transcript(document, row);
    }
    document->in_detail = true;
    add_table(document, matrix);
    document->in_detail = false;
}

void add_dispute(Document *document, Rows rows) {
    Rows steps = {0};
    Words observations = {0};
    size_t held = 0, broken = 0;
    EACH (row, rows)
        if (json_object_get(row->record, "claim") && !equal(row->verdict, "skipped"))
            PUSH(steps, *row);
    if (!steps.count)
        return;
    qsort(steps.at, steps.count, sizeof *steps.at, by_position);
    EACH (step, steps) {
        held += equal(step->verdict, "held") && !equal(get_text(step->record, "role"), "setup");
        broken += equal(step->verdict, "broken");
    }
    add_text(document, BLOCK_PARAGRAPH,
             format("%zu claim%s held, and %zu broke.", held, plural(held), broken));
    EACH (step, steps)
        if (!*step->verdict)
            PUSH(observations, format("%s It %s: %s", get_text(step->record, "claim"),
                                      get_text(step->record, "observed"), get_text(step->record, "output")));
    add_list(document, observations);
    for (size_t start = 0, end = 0; start < steps.count; start = end) {
        while (end < steps.count && equal(steps.at[end].metric, steps.at[start].metric))
            end++;
        add_step(document, &steps.at[start], end - start);
    }
}
