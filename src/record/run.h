/* A run: its header and records, in memory and on disk. docs/run-format.md describes both files. */
#pragma once

#include "base/text.h"

#include <jansson.h>

enum { RUN_FORMAT = 1 };

/* The baseline's second name. */
#define CONTROL_LINKAGE "control"

typedef struct {
    const char *experiment, *toolkit, *linkage, *variant;
} CellId;

typedef LIST(double) Values;

/* One metric of one cell. `key` is "METRIC" or "METRIC@CASE"; `variant` includes the case. */
typedef struct {
    const char *key, *metric, *variant;
    Values by_round; /* NAN where a round gave no value */
} Series;

typedef struct {
    CellId id;
    const json_t *plan; /* its "cell" record */
    LIST(Series) series;
    json_t *series_index;
    size_t rounds, failures, throttled;
    const char *failure; /* the first one's cause */
    Words digests;
} Cell;

typedef struct {
    const char *folder;
    json_t *header;
    json_t *records; /* all but the samples, in order */
    json_t *record_index, *cell_index;
    json_t *shared_gpu; /* its keys are the experiments during which another process used the GPU */
    LIST(Cell *) cells;
    size_t series_count, value_count;
    bool complete;
    int file; /* samples.jsonl while writing, else -1 */
} Run;

json_t *record_new(const char *type, CellId id);
CellId record_id(const json_t *record);
bool record_is(const json_t *record, const char *type);
void set_text(json_t *object, const char *key, const char *text);     /* the project's own words */
void set_observed(json_t *object, const char *key, const char *text); /* scrubbed: base/privacy.h */
void set_number(json_t *object, const char *key, double number);
void set_words(json_t *object, const char *key, Words words); /* scrubbed */
json_t *words_to_json(Words words);                           /* the project's own words */
const char *get_text(const json_t *object, const char *key);  /* "" if absent */
double get_number(const json_t *object, const char *key);     /* NAN if absent */
Words get_words(const json_t *object, const char *key);

Run *run_new(json_t *header);

/* Adds a record to the run in memory. Returns NULL, or what is wrong with the record. */
const char *run_absorb(Run *run, json_t *record);

Cell *run_cell(const Run *run, CellId id);
const Cell *run_baseline(const Run *run, const Cell *cell); /* NULL for a baseline itself */
const Series *cell_series(const Cell *cell, const char *key);
const json_t *run_record(const Run *run, const char *type, CellId id, const char *metric);
Words run_toolkits(const Run *run);

/* Whether the cell's plan names the series under `list` ("watch" or "gate"), by key or by metric. */
bool plan_lists(const Cell *cell, const char *list, const Series *series);

/* The values a series has, and the log ratios of the rounds that two series share. */
Values series_values(const Series *series);
Values paired_log_ratios(const Series *series, const Series *baseline);

/* Reads the text of samples.jsonl, ignoring a cut-off last line. Returns NULL or "LINE: cause". */
const char *run_parse_records(Run *run, const char *bytes, size_t length, size_t *whole_bytes);
const char *run_check_header(const json_t *header);
Run *run_open(const char *folder);

/* Starts a run in a new or empty folder; with a NULL folder it stays in memory. */
Run *run_create(const char *folder, json_t *header);
Run *run_reopen(const char *folder);

/* Stores and absorbs `record`, and releases it. A record that a resumed run already has is dropped. */
void run_append(Run *run, json_t *record);
