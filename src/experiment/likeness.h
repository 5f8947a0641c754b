/* Whether two programs print the same, apart from what varies between runs of either one. Pure. */
#pragma once

#include "base/text.h"

typedef enum {
    LIKENESS_SAME,
    LIKENESS_ROUNDING, /* the same, but for numbers within the tolerance */
    LIKENESS_DIFFERENT,
    LIKENESS_UNKNOWN, /* nothing is printed that stays the same from run to run */
} LikenessKind;

typedef struct {
    LikenessKind kind;
    size_t compared, varying;  /* words */
    const char *ours, *theirs; /* LIKENESS_DIFFERENT: the first line that differs, on either side */
} Likeness;

/* Each list holds the whole output of one or more runs. Numbers may differ by the relative `tolerance`. */
Likeness likeness_of(Words our_outputs, Words their_outputs, double tolerance);
