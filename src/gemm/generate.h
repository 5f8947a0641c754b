/* Cases for the exact check, drawn from general rules about where kernels go wrong. */
#pragma once

#include "gemm/case.h"

/* `count` distinct cases, the same on every machine. None has a hazard or takes long to check. */
GemmCases generate_cases(uint64_t seed, size_t count);
