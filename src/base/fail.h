/* Messages for the user, and the exit statuses. Everything here goes to stderr. */
#pragma once

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

enum { EXIT_FINDING = 1, EXIT_TROUBLE = 2, EXIT_UNDECIDED = 3, EXIT_WRAPPER = 125 };

/* The status that fail() exits with: EXIT_TROUBLE unless a command sets another. */
extern int fail_status;

_Noreturn void fail(const char *pattern, ...) PRINTF_LIKE(1);
void say(const char *pattern, ...) PRINTF_LIKE(1);

/* One line redrawn in place on a terminal; elsewhere a plain line for each new `stage`. */
void progress(const char *stage, const char *detail, double seconds_left);
void progress_clear(void);
