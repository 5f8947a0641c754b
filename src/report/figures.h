/* The figures that a run declares. */
#pragma once

#include "report/chart.h"
#include "report/rows.h"

/* As scripts, not yet drawn. One without data is left out. */
Figures figures_of(const Results *results);
