/* One launch of a workload, judged and turned into metrics. */
#pragma once

#include "build/program.h"
#include "launch/launch.h"
#include "launch/messages.h"

typedef struct {
    Outcome outcome;
    Messages messages;
    const char *failure; /* why this launch is no timing */
} Sample;

/* With a NULL program, any command: the only metric is "wall". */
Sample sample_of(Outcome outcome, const Program *program);
void sample_release(Sample *sample);
#define SAMPLE __attribute__((cleanup(sample_release))) Sample

/* What a failed call says of the GPU's state, or NULL. */
const char *gpu_refusal(const Messages *messages);

/* The executable, and the toolkit's files that it mapped. */
Words shipped_files(const Sample *sample, const Program *program);
