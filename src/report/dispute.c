/* A dispute's steps, each with its commands and its key line, ready to paste. */
#include "report/sections.h"

#include <stdlib.h>

/* More instances of a step than this are a matrix: a table, and the commands of one. */
enum { MOST_SPELT_OUT = 8 };

static int by_position(const void *a, const void *b) {
    const int first = (*(const Fact *const *)a)->position;
    const int second = (*(const Fact *const *)b)->position;
    return (first > second) - (first < second);
}

static const char *heading_of(const Fact *step) {
    if (step->status == STATUS_NONE)
        return format("Observed (%s)", step->observed);
    return format("%s (%s)", step->status == STATUS_HELD ? "Held" : "BROKEN", role_names[step->role]);
}

static void add_transcript(Document *document, const Fact *step) {
    const char *stand_in = *step->stand_in ? format(" Stand-in: %s.", step->stand_in) : "";
    add_text(document, BLOCK_PARAGRAPH, format("%s: %s%s", heading_of(step), step->claim, stand_in));
    Words lines = {0};
    EACH (command, step->commands)
        PUSH(lines, format("$ %s", *command));
    if (*step->output)
        PUSH(lines, step->output);
    add_text(document, BLOCK_CODE, join(lines, "\n"));
}

static void add_step(Document *document, const Fact *const *instances, size_t count) {
    Table matrix = {0};
    PUSH(matrix, WORDS("case", "expected", "observed", "verdict"));
    for (size_t i = 0; i < count; i++) {
        const Fact *step = instances[i];
        document->in_detail = step->status != STATUS_BROKEN;
        if (count > MOST_SPELT_OUT)
            PUSH(matrix, WORDS(step->id.variant, step->expected, step->observed, status_names[step->status]));
        if (i == 0 || count <= MOST_SPELT_OUT || step->status == STATUS_BROKEN)
            add_transcript(document, step);
    }
    document->in_detail = true;
    add_table(document, matrix);
    document->in_detail = false;
}

static const char *observation_text(const Fact *step) {
    const bool ran = step->behaviour == BEHAVIOUR_WORKS || step->behaviour == BEHAVIOUR_WORKS_OTHERWISE;
    if (!*step->output)
        return format("%s The command %s.", step->claim, ran ? "succeeded" : "failed");
    return format("%s %s: %s", step->claim, ran ? "Seen" : "The command failed", step->output);
}

void add_dispute(Document *document, Rows rows) {
    LIST(const Fact *) steps = {0};
    EACH (row, rows)
        if (is_fact(row, FACT_STEP) && row->status != STATUS_SKIPPED)
            PUSH(steps, row->fact);
    if (!steps.count)
        return;
    qsort(steps.at, steps.count, sizeof(const Fact *), by_position);
    Words observations = {0};
    size_t held = 0;
    size_t broken = 0;
    EACH (step, steps) {
        held += (*step)->status == STATUS_HELD && (*step)->role != ROLE_SETUP;
        broken += (*step)->status == STATUS_BROKEN;
        if ((*step)->status == STATUS_NONE)
            PUSH(observations, observation_text(*step));
    }
    add_text(document, BLOCK_PARAGRAPH,
             format("%zu claim%s held, and %zu broke.", held, plural(held), broken));
    add_list(document, observations);
    for (size_t start = 0, end = 0; start < steps.count; start = end) {
        while (end < steps.count && equal(steps.at[end]->metric, steps.at[start]->metric))
            end++;
        add_step(document, &steps.at[start], end - start);
    }
}
