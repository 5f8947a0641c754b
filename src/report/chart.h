/* Horizontal charts as gnuplot scripts: labelled lines down the side, one measure across. */
#pragma once

#include "report/parts.h"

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

/* The position of a label or layer, which is added if it is new. */
size_t chart_index(Words *names, const char *name);

/* Does nothing for a chart without marks. */
void chart_finish(const Chart *chart, Figures *figures);
