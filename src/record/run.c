#include "record/run.h"

#include "base/bounds.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[17];
} Key;

static Key key_of(const char *type, CellId id, const char *metric) {
    const char *const parts[] = {type, id.experiment, id.toolkit, id.linkage, id.variant, metric};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT(parts); i++)
        hash = hash_bytes(hash, or_else(parts[i], ""), strlen(or_else(parts[i], "")) + 1);
    Key key;
    snprintf(key.text, sizeof key.text, "%016" PRIx64, hash);
    return key;
}

Run *run_new(json_t *header) {
    Run *run = NEW(Run);
    *run = (Run){.header = header,
                 .records = json_array(),
                 .record_index = json_object(),
                 .cell_index = json_object(),
                 .shared_gpu = json_object(),
                 .file = -1};
    return run;
}

Cell *run_cell(const Run *run, CellId id) {
    const json_t *position = json_object_get(run->cell_index, key_of("cell", id, "").text);
    return position ? run->cells.at[json_integer_value(position)] : NULL;
}

const json_t *run_record(const Run *run, const char *type, CellId id, const char *metric) {
    return json_object_get(run->record_index, key_of(type, id, metric).text);
}

const Cell *run_baseline(const Run *run, const Cell *cell) {
    const Cell *baseline =
        run_cell(run, (CellId){cell->id.experiment, cell->id.toolkit, get_text(cell->plan, "base_linkage"),
                               get_text(cell->plan, "base_variant")});
    return baseline == cell ? NULL : baseline;
}

const Series *cell_series(const Cell *cell, const char *key) {
    const json_t *position = cell ? json_object_get(cell->series_index, key) : NULL;
    return position ? &cell->series.at[json_integer_value(position)] : NULL;
}

Words run_toolkits(const Run *run) {
    const json_t *toolkits = json_object_get(run->header, "toolkits");
    Words names = {0};
    for (size_t i = 0; i < json_array_size(toolkits); i++)
        PUSH(names, get_text(json_array_get(toolkits, i), "name"));
    if (!names.count)
        PUSH(names, "");
    return names;
}

bool plan_lists(const Cell *cell, const char *list, const Series *series) {
    const json_t *names = json_object_get(cell->plan, list);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (equal(name, series->key) || equal(name, series->metric))
            return true;
    }
    return false;
}

static Series *series_for(Run *run, Cell *cell, const char *key) {
    if (!cell_series(cell, key)) {
        const char *at = strchr(key, '@');
        json_object_set_new(cell->series_index, key, json_integer((json_int_t)cell->series.count));
        PUSH(cell->series,
             {.key = format("%s", key),
              .metric = copy_text(key, strcspn(key, "@")),
              .variant = at ? trimmed(format("%s %s", cell->id.variant, at + 1)) : cell->id.variant});
        run->series_count++;
    }
    return (Series *)cell_series(cell, key);
}

static const char *absorb_metrics(Run *run, Cell *cell, json_t *metrics, size_t round) {
    const char *key;
    json_t *value;
    json_object_foreach (metrics, key, value) {
        if (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > 1e18)
            return format("the metric '%s' is not a number from 0 to 1e18", key);
        Values *values = &series_for(run, cell, key)->by_round;
        run->value_count += round + 1 - values->count;
        if (run->series_count > MAX_SERIES || run->value_count > MAX_VALUES)
            return format("a run may hold at most %d series and %d values", MAX_SERIES, MAX_VALUES);
        while (values->count < round)
            PUSH(*values, NAN);
        PUSH(*values, json_number_value(value));
    }
    return NULL;
}

static const char *absorb_sample(Run *run, const json_t *record) {
    Cell *cell = run_cell(run, record_id(record));
    const double round = get_number(record, "round");
    if (!cell)
        return "a sample of a cell that no earlier record declares";
    if (!(round >= (double)cell->rounds && round < MAX_ROUNDS))
        return format("a sample's round is missing, repeated, out of order or past %d", MAX_ROUNDS);
    cell->rounds = (size_t)round + 1;
    if (json_object_get(record, "failure")) {
        if (!cell->failures++)
            cell->failure = format("%s", get_text(record, "failure"));
        return NULL;
    }
    const char *digest = get_text(record, "digest");
    /* Two different digests already show that the outputs vary. */
    if (*digest && cell->digests.count < 2 && !words_have(cell->digests, digest))
        PUSH(cell->digests, format("%s", digest));
    cell->throttled += json_object_get(record, "throttle") != NULL;
    json_t *metrics = json_object_get(record, "metrics");
    return json_object_size(metrics) ? absorb_metrics(run, cell, metrics, (size_t)round)
                                     : "a sample has neither metrics nor a failure";
}

static const char *absorb_cell(Run *run, const json_t *record, const char *key) {
    const double looks = get_number(record, "looks");
    if (!(looks >= 1 && looks <= MAX_ROUNDS))
        return "a cell has no valid number of looks";
    if (run->cells.count == MAX_CELLS)
        return format("a run may hold at most %d cells", MAX_CELLS);
    Cell *cell = NEW(Cell);
    *cell = (Cell){.id = record_id(record), .plan = record, .series_index = json_object()};
    json_object_set_new(run->cell_index, key, json_integer((json_int_t)run->cells.count));
    PUSH(run->cells, cell);
    return NULL;
}

const char *run_absorb(Run *run, json_t *record) {
    static const char *const types[] = {"experiment", "cell",   "fact", "check",
                                        "gpu",        "recipe", "done", "end"};
    if (json_is_true(json_object_get(record, "gpu_shared")) || get_number(record, "other_processes") > 0)
        json_object_set_new(run->shared_gpu, record_id(record).experiment, json_true());
    if (record_is(record, "sample"))
        return absorb_sample(run, record);
    size_t type = 0;
    while (type < COUNT(types) && !record_is(record, types[type]))
        type++;
    if (type == COUNT(types))
        return format("unknown record type '%s'", get_text(record, "type"));
    const char *verdict = get_text(record, "verdict");
    if (record_is(record, "check") && !equal(verdict, "held") && !equal(verdict, "broken") &&
        !equal(verdict, "skipped"))
        return format("unknown verdict '%s'", verdict);
    const Key key =
        key_of(types[type], record_id(record), record_is(record, "cell") ? "" : get_text(record, "metric"));
    if (json_object_get(run->record_index, key.text))
        return "a record is repeated";
    json_object_set(run->record_index, key.text, record);
    json_array_append(run->records, record);
    run->complete = record_is(record, "end");
    return record_is(record, "cell") ? absorb_cell(run, record, key.text) : NULL;
}

Values series_values(const Series *series) {
    Values values = {0};
    EACH (value, series->by_round)
        if (!isnan(*value))
            PUSH(values, *value);
    return values;
}

Values paired_log_ratios(const Series *series, const Series *baseline) {
    Values ratios = {0};
    for (size_t i = 0; series && baseline && i < series->by_round.count && i < baseline->by_round.count; i++)
        if (series->by_round.at[i] > 0 && baseline->by_round.at[i] > 0)
            PUSH(ratios, log(series->by_round.at[i]) - log(baseline->by_round.at[i]));
    return ratios;
}
