/* Which shared libraries are a project's own, and which of those are linked again in each linkage. */
#pragma once

#include <stdbool.h>

/* True if the library, named by its real path, lies below the current folder or in the build folder of
 * `program`, and in no toolkit. */
bool is_in_project(const char *library, const char *program);

/* True if it also leads to a CUDA call, and its folder is writable. No other library is ever touched. */
bool is_projects_cuda_library(const char *library, const char *program);
