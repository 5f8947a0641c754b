/* Overhearing a foreground command: what it prints goes on to stderr unchanged. Private to watcher.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Like pipe2 with O_CLOEXEC; but if stderr is a terminal, the writing end is one too. */
bool echo_open(int ends[2]);

/* False once stderr takes no more. */
bool echo_bytes(const char *bytes, size_t length);

/* If a process that outlived the command still has the writing end, leaves a copier behind for it. */
void echo_hand_over(int read_end);
