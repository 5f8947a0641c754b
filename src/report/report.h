/* Runs and comparisons as reports. */
#pragma once

#include "report/document.h"
#include "report/gate.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_MARKDOWN,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_JUNIT,
    FORMAT_COUNT
} Format;

typedef struct {
    const Run *run;
    const char *name; /* of its folder */
    Rows rows;
    Rows changes; /* between its toolkits */
} Results;

typedef LIST(Results) ResultsList;

Results results_of(const Run *run);

/* Several runs are set side by side, and never pooled. */
const char *report_runs(ResultsList runs, Format format);
const char *report_comparison(const Run *old, const Run *new, Rows changes, Format chosen);

/* Writes report.{txt,md,csv,json,html} and figures/ into the run's folder. */
void report_write(const Results *results);

/* For stdout: wrapped and coloured if that is a terminal. */
const char *terminal_text(const Document *document);
