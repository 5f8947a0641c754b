/* Shuffled rounds of launches, spent where a verdict is still open. */
#pragma once

#include "experiment/session.h"

typedef struct {
    CellId id;
    Launch launch;
    const Program *program; /* NULL for a plain command */
    size_t baseline;        /* the index of the contender that it is compared with */
    size_t counterpart;     /* the same cell of the first toolkit */
    bool focus;             /* runs as long as its baseline; the others stop after a quarter of the time */
    Words cold_files;       /* found by the warm-up for a program */
    double gpu_memory;      /* in use on the device at its last launch; 0 if unknown */
    bool active;
    Cell *cell;
} Contender;

typedef struct {
    const char *title;
    LIST(Contender) contenders;
    Values looks;   /* the rounds after which verdicts are read */
    double seconds; /* after which no new round starts, once `least` are done */
    double least;   /* 0: the first look */
    double seconds_after;
    Words watch, gate, keep; /* the metrics that decide stopping, that are gated, and that are stored */
    bool cold, warm_up;
    const char *excuse; /* makes a failed warm-up a skip */
    pid_t spared;
    uint64_t seed;
    Margins margins;
} Contest;

/* Carries on from the rounds that `run` already holds. A contender stops at its first failure. */
void contest_run(Contest *contest, Run *run);
