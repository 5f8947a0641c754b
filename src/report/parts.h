/* The pieces that reports are put together from. */
#pragma once

#include "report/report.h"

typedef struct {
    const char *name, *caption, *script;
    int height;
    Text svg, png; /* empty if gnuplot is missing or failed */
} Figure;

typedef LIST(Figure) Figures;

Figures figures_of(const Results *results);
void figures_draw(Figures figures, bool with_png);

Words gpu_cautions(const Run *run); /* the part of the next that is about the GPU's state */
Words cautions_of(const Results *results);
Words findings_of(const Results *results);
void add_summary(Document *document, const Results *results);
void add_experiments(Document *document, const Results *results);
void add_dispute(Document *document, Rows rows);
void add_recipes(Document *document, const Results *results);
void add_side_by_side(Document *document, ResultsList runs);
void add_changes(Document *document, Rows changes);

const char *changes_sentence(Rows changes);
const char *setting_text(const Run *run);
const char *gpu_text(const Run *run);

/* The start-up that a recipe's fresh rounds confirmed, or NULL. */
const Row *confirmed_row(const Results *results, const json_t *recipe);
const char *recipe_name(const json_t *recipe);
const char *recipe_sentence(const Results *results, const json_t *recipe);

const char *csv_header(void);
const char *csv_rows(Rows rows, const char *run_name);
json_t *json_rows(Rows rows);
const char *junit_text(const char *suite, Rows rows);
