/* Which shared libraries on a project's link line are linked again in each linkage. */
#pragma once

#include <stdbool.h>

/* True if the library leads to a CUDA call, and may be the project's own: it lies below the current folder
 * or in the build folder of `program`, and in no toolkit. No other library is ever touched. */
bool is_projects_cuda_library(const char *library, const char *program);
