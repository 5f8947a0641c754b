/* Time that the job spent stopped: by Ctrl-Z, SIGSTOP or a scheduler, by a cgroup freeze, or by system
 * sleep. Every function here is safe from any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A clock like now_ns() that stands still during a suspension; for time-outs and budgets, not for samples.
 * Only the end of a suspension can be seen, so it is taken to have begun when this file was last called.
 * A launch calls it every second. Between launches a freeze goes unnoticed. */
int64_t running_ns(void);
double running_seconds_since(int64_t start_running_ns);

/* It grows whenever a suspension has ended. Read it before and after anything that is timed. */
size_t suspension_count(void);

/* For a waiter that woke to find, by evidence of its own, that it had been suspended. */
void note_suspension(void);
