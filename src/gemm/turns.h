/* One round of timing: a fresh process for each contender, all alive at once and taking turns on each
 * case, so that power and heat fall on all alike. */
#pragma once

#include "gemm/worker.h"

typedef struct {
    const GemmCase *product;
    Verb verb; /* VERB_TIME or VERB_TIME_HOST */
    int plays; /* how often it is loaded and timed, each time at another place in memory */
} Trial;

typedef LIST(Trial) Trials;

typedef struct {
    const Launch *program;
    const char *problem; /* set by the round: why its process did not start or did not last */
    Reply *replies;      /* set by the round: one for each trial, with `microseconds` if it is ANSWER_DONE */
    Worker worker;
} Player;

/* A case that is too large for any player is too large for all, so that it leaves no gap in one alone. */
void take_turns(Player *players, size_t player_count, Trials trials, uint64_t seed);
