#include "report/changes.h"

#include "report/wording.h"

#include <math.h>

const char *gate_word(Changes changes) {
    const int status = gate_status(changes);
    if (status == EXIT_FINDING)
        return ruling_name(RULING_REGRESSION);
    return status == EXIT_UNDECIDED ? ruling_name(RULING_UNDECIDED) : "pass";
}

static bool is_shared_fault(const Change *change) {
    return change->ruling == RULING_OK && change->status == STATUS_BROKEN;
}

const char *gate_sentence(Changes changes) {
    size_t counts[RULING_COUNT] = {0};
    size_t shared = 0;
    EACH (change, changes) {
        counts[change->ruling]++;
        shared += is_shared_fault(change);
    }
    const size_t regressions = counts[RULING_REGRESSION];
    return format(
        "Gate: %s, with %s among %zu rows compared; %zu undecided, %zu better, %zu changed otherwise.%s%s",
        gate_word(changes),
        regressions ? format("%zu regression%s", regressions, plural(regressions)) : "no regression",
        changes.count - counts[RULING_SKIPPED], counts[RULING_UNDECIDED], counts[RULING_BETTER],
        counts[RULING_CHANGED],
        shared ? format(" Both sides have the same %zu fault%s.", shared, plural(shared)) : "",
        counts[RULING_SKIPPED] ? " Some checks ran on neither side." : "");
}

static bool has_several_toolkits(Changes changes) {
    Words labels = {0};
    EACH (change, changes)
        if (*change->id.toolkit)
            words_add_once(&labels, change->id.toolkit);
    return labels.count > 1;
}

typedef enum {
    PART_REGRESSIONS,
    PART_UNDECIDED,
    PART_SHARED,
    PART_SKIPPED,
    PART_BETTER,
    PART_CHANGED,
    PART_MEASURED,
    PART_COUNT
} Part;

/* PART_COUNT for an exact row that is as it was, which is not listed. */
static Part part_of(const Change *change) {
    static const Part parts[RULING_COUNT] = {
        [RULING_SKIPPED] = PART_SKIPPED,     [RULING_REGRESSION] = PART_REGRESSIONS,
        [RULING_UNDECIDED] = PART_UNDECIDED, [RULING_BETTER] = PART_BETTER,
        [RULING_CHANGED] = PART_CHANGED,     [RULING_OK] = PART_MEASURED};
    if (is_shared_fault(change))
        return PART_SHARED;
    return change->ruling == RULING_OK && isnan(change->ratio.low) ? PART_COUNT : parts[change->ruling];
}

void add_changes(Document *document, Changes changes) {
    static const char *const headings[PART_COUNT] = {
        "Regressions",           "Undecided", "Faults on both sides",
        "Skipped on both sides", "Better",    "Changed, and no regression",
        "Measured, and no worse"};
    const bool several = has_several_toolkits(changes);
    for (Part part = 0; part < PART_COUNT; part++) {
        Table table = {0};
        PUSH(table, WORDS("toolkit", "what", "linkage", "before", "after", "ratio", "note"));
        EACH (change, changes)
            if (part_of(change) == part)
                PUSH(table, WORDS(several ? change->id.toolkit : "",
                                  format("%s: %s", change->id.experiment, change->metric.title),
                                  cell_text(change->id), value_text(change->metric, change->before),
                                  value_text(change->metric, change->after), ratio_text(change->ratio),
                                  change->note));
        if (table.count > 1)
            add_text(document, BLOCK_SUBHEADING, headings[part]);
        add_table(document, table);
    }
}
