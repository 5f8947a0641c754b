/* Horizontal charts as gnuplot scripts: labelled lines down the side, one measure across. */
#pragma once

#include "base/text.h"
#include "stats/interval.h"

typedef struct {
    const char *name, *caption, *script;
    int height;
    Text svg, png; /* empty until it is drawn, and if gnuplot is missing or failed */
} Figure;

typedef LIST(Figure) Figures;

typedef enum { MARK_BAR, MARK_DOT, MARK_INTERVAL } MarkKind;

typedef struct {
    size_t layer;
    double line; /* the label's index; a fraction moves it within its band */
    Interval span;
} Mark;

typedef struct {
    const char *name, *caption, *axis;
    MarkKind kind;
    bool is_ratio;
    Words labels, layers; /* a layer has one colour, and one entry in the key */
    LIST(Mark) marks;
} Chart;

/* Does nothing for a chart without marks. */
void chart_finish(const Chart *chart, Figures *figures);

/* Runs gnuplot for each figure. What goes wrong is said, and is no error. */
void figures_draw(Figures figures, bool with_png);
