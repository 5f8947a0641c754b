/* One call of a compiler that links a program or a shared library, and what its arguments mean. */
#pragma once

#include "base/text.h"

typedef struct {
    Words tool;
    Words settings;     /* NAME=VALUE that it ran with */
    const char *folder; /* where it runs; NULL if no argument is a relative path */
    Words arguments;    /* without "-o FILE" */
    const char *output; /* what the user's build makes of it, by its real path; NULL for any other step */
    bool is_library;
} LinkStep;

typedef LIST(LinkStep) LinkSteps;

/* The object, archive or shared library that this argument of the step names, as the linker would find
 * it by its path or in the step's -L folders. NULL for other arguments and for the system's libraries. */
const char *step_input(const LinkStep *step, const char *argument);

/* Whether the name is like libx.so or libx.so.1.2. */
bool is_shared_name(const char *path);
