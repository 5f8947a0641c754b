/* What a reader must know before quoting a run: a sentence each, for the top of a report. */
#pragma once

#include "report/rows.h"

Words cautions_of(const Results *results);

/* Only those about the GPU's state. */
Words gpu_cautions(const Run *run);
