/* A cold page cache, without root. */
#pragma once

#include "base/text.h"

void evict_files(Words paths);

/* NULL if every file really leaves the page cache; else why not, with the remedy. */
const char *eviction_problem(Words paths);
