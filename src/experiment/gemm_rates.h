/* The state of gemm's [group rates], between its rounds and its sentences. */
#pragma once

#include "experiment/gemm.h"
#include "experiment/schedule.h"
#include "gemm/turns.h"

#define RATE_METRIC "tflops"
#define HOST_METRIC "host_call"
#define TOTAL_METRIC "gemm_time"

typedef struct {
    const GemmJob *job;
    Schedule schedule;
    LIST(const Launch *) launches; /* one for each entrant */
    Trials trials;
} Rates;

/* Adds the sentences about rates, and about the total of the user's cases. */
void rates_remark(const Rates *rates);
