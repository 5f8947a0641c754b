/* One child process, from exec to exit. */
#pragma once

#include "base/text.h"
#include "launch/outcome.h"
#include "launch/supervise.h"

#include <sched.h>

typedef enum {
    OUTPUT_KEEP,      /* stdout and stderr together, up to KEPT_OUTPUT_BYTES */
    OUTPUT_DISCARD,   /* to /dev/null */
    OUTPUT_INHERIT,   /* stdin too: the command is the user's own, in the foreground */
    OUTPUT_TO_STDERR, /* the same, but all output goes to stderr, and its end is kept */
} OutputMode;

/* Where the workload's probe writes its messages. */
enum { MESSAGE_DESCRIPTOR = 97 };

typedef struct {
    Words argv;
    Words environment; /* empty: this process's */
    const char *folder, *input_file;
    const cpu_set_t *cpus;
    double timeout_s; /* 0: none */
    OutputMode output;
    bool wants_messages;
} Launch;

/* Runs the command to its end, with the signal dispositions and mask that linklab was started with.
 * Time spent suspended does not count towards the time-out. Safe from several threads at once, except
 * in the foreground, where signals sent to linklab are passed on to the command. */
Outcome launch(const Launch *request);
