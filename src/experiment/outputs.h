/* Checks that a user's program prints the same in every linkage and toolkit. */
#pragma once

#include "experiment/contest.h"

#define OUTPUT_METRIC "output"

/* Runs each contender that finished the contest once more, untimed, and holds its standard output against
 * its baseline's. A baseline is held against the first toolkit's. Records a check for each, and a remark
 * for the summary. */
void check_outputs(Session *session, const Contest *contest);
