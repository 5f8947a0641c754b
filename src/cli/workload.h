/* The options that describe a user's own program. */
#pragma once

#include "cli/cli.h"

/* clang-format off */
#define WORKLOAD_OPTIONS \
    {"workload", "FILE...", "your own sources or objects; their arguments follow --"}, \
    {"cflags", "FLAGS", "for compiling them"}, \
    {"nvccflags", "FLAGS", "for compiling the .cu files only"}, \
    {"ldflags", "FLAGS", "for linking them"}, \
    {"build", "COMMAND", "or: the command that builds your project"}, \
    {"program", "PATH", "the program that it makes"}
/* clang-format on */

/* linklab's own workload unless the options name another. Operands that are no files are added to
 * `experiments`. Fails on a file that is absent or of no known kind. */
Workload option_workload(const Arguments *arguments, Words *experiments);
