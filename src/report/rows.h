/* The one table that every report is a view of. */
#pragma once

#include "record/metric.h"
#include "record/run.h"
#include "stats/interval.h"

typedef enum {
    CHANGE_NONE,
    CHANGE_NEUTRAL,
    CHANGE_BETTER,
    CHANGE_UNDECIDED,
    CHANGE_REGRESSION,
    CHANGE_KINDS
} Change;

typedef struct {
    CellId id;
    const char *metric, *verdict, *note;
    size_t n;
    Interval value, ratio; /* NAN where there is none */
    double baseline;       /* the value that the ratio is against, from the same rounds */
    bool left_early;       /* so the baseline's own median covers more rounds */
    size_t common_rounds;  /* those that every cell with this baseline ran */
    double common_median;  /* over them: machines drift, so only this may be set beside another cell's */
    const Cell *cell;      /* for samples */
    const Series *series;
    const json_t *record; /* for facts and checks */
    bool gated;           /* compares two toolkits or runs */
    Change change;
} Row;

typedef LIST(Row) Rows;

Row row_new(CellId id, const char *metric);
Margins run_margins(const Run *run);
Rows run_rows(const Run *run);
const Row *find_row(Rows rows, CellId id, const char *metric);
bool is_watched(const Row *row);
bool row_differs(const Row *row);

/* Whether a check broke or a child failed. */
bool rows_have_failure(Rows rows);

const char *number_text(double value);                    /* three digits or more; "" for NAN */
const char *value_text(const char *metric, double value); /* with its unit; bytes as kB or MB */
const char *ratio_text(Interval ratio);                   /* "0.88 (0.86 to 0.90)" */
const char *cell_text(CellId id);                         /* "static, cold" */
