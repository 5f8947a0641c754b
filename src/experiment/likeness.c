#include "experiment/likeness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So that "loss=0.5,time=12" is four words, of which only one may vary. */
#define SEPARATORS " \t\r,;:=()[]{}|\"'"
#define NO_LINE "(no such line)"

/* For each run, its lines or the words of one of its lines. */
typedef LIST(Words) Runs;

static Runs split_each(Words texts, const char *separators) {
    Runs runs = {0};
    EACH (text, texts)
        PUSH(runs, split(*text, separators));
    return runs;
}

static bool have_one_length(Runs runs) {
    EACH (run, runs)
        if (run->count != runs.at[0].count)
            return false;
    return true;
}

static Words items_at(Runs runs, size_t position) {
    Words items = {0};
    EACH (run, runs)
        PUSH(items, run->at[position]);
    return items;
}

static bool is_steady(Runs runs, size_t position) {
    EACH (run, runs)
        if (!equal(run->at[position], runs.at[0].at[position]))
            return false;
    return true;
}

static bool are_close(const char *a, const char *b, double tolerance) {
    double first = 0;
    double second = 0;
    /* A count that is off by one is no rounding. */
    const bool is_fraction = strpbrk(a, ".eE") || strpbrk(b, ".eE");
    return is_fraction && parse_number(a, -HUGE_VAL, HUGE_VAL, &first) &&
           parse_number(b, -HUGE_VAL, HUGE_VAL, &second) &&
           fabs(first - second) <= tolerance * fmax(fabs(first), fabs(second));
}

static bool is_number(const char *word) {
    char *end = NULL;
    const double value = strtod(word, &end);
    return end != word && isfinite(value);
}

static size_t numbers_at(Runs runs, size_t position) {
    size_t count = 0;
    EACH (run, runs)
        count += is_number(run->at[position]);
    return count;
}

/* A number that varies may be any number, but not nan or inf in every run. */
static bool lost_its_value(Runs numbers, Runs others, size_t position) {
    const char *word = others.at[0].at[position];
    return numbers_at(numbers, position) == numbers.count && is_steady(others, position) &&
           (strcasestr(word, "nan") || strcasestr(word, "inf"));
}

/* Returns whether the lines agree, and counts their words. */
static bool compare_line(Likeness *likeness, Words our_lines, Words their_lines, double tolerance) {
    const Runs ours = split_each(our_lines, SEPARATORS);
    const Runs theirs = split_each(their_lines, SEPARATORS);
    if (!have_one_length(ours) || !have_one_length(theirs)) {
        likeness->varying += ours.at[0].count;
        return true;
    }
    if (ours.at[0].count != theirs.at[0].count)
        return false;
    for (size_t i = 0; i < ours.at[0].count; i++) {
        if (lost_its_value(ours, theirs, i) || lost_its_value(theirs, ours, i))
            return false;
        if (!is_steady(ours, i) || !is_steady(theirs, i)) {
            likeness->varying++;
            continue;
        }
        likeness->compared++;
        if (equal(ours.at[0].at[i], theirs.at[0].at[i]))
            continue;
        if (tolerance == 0 || !are_close(ours.at[0].at[i], theirs.at[0].at[i], tolerance))
            return false;
        likeness->kind = LIKENESS_ROUNDING;
    }
    return true;
}

static Likeness different(Words ours, Words theirs, size_t line) {
    return (Likeness){.kind = LIKENESS_DIFFERENT,
                      .ours = line < ours.count ? ours.at[line] : NO_LINE,
                      .theirs = line < theirs.count ? theirs.at[line] : NO_LINE};
}

Likeness likeness_of(Words our_outputs, Words their_outputs, double tolerance) {
    const Runs ours = split_each(our_outputs, "\n");
    const Runs theirs = split_each(their_outputs, "\n");
    if (!ours.count || !theirs.count || !have_one_length(ours) || !have_one_length(theirs))
        return (Likeness){.kind = LIKENESS_UNKNOWN};
    Likeness likeness = {.kind = LIKENESS_SAME};
    for (size_t line = 0; line < ours.at[0].count || line < theirs.at[0].count; line++) {
        SCRATCH_SCOPE;
        if (line == ours.at[0].count || line == theirs.at[0].count ||
            !compare_line(&likeness, items_at(ours, line), items_at(theirs, line), tolerance))
            return different(ours.at[0], theirs.at[0], line);
    }
    if (!likeness.compared)
        likeness.kind = LIKENESS_UNKNOWN;
    return likeness;
}
