/* Runs a user's own build, and learns how it links the program. */
#pragma once

#include "build/link_step.h"

typedef struct {
    LinkSteps steps; /* the project's shared libraries, each after those that it needs; then the program */
    const char *problem; /* why there are none */
} Project;

/* Runs the shell `command` in the current folder, which must make the file `program` (an absolute path).
 * What is up to date is made to link again, and is then put back as it was. A node without a compiler
 * takes what an earlier call stored in the cache. Not while other threads run. */
Project project_capture(const char *command, const char *program);
