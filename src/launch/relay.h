/* Standing in for a command in the foreground: a signal sent to linklab reaches the command as itself,
 * and once. Job control needs no help, since it acts on the whole process group. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    sigset_t awaited, earlier_mask, received;
    pid_t witness;
    int witness_socket;
} Relay;

/* Call it before the command, or any thread, is started. Signals wait from then on. */
void relay_start(Relay *relay);

/* Passes signals on until the command has ended. The caller reaps it. */
void relay_until_exit(Relay *relay, pid_t command);

/* Returns whether linklab itself was sent `fatal_signal`, which ended the command (0 if none did). */
bool relay_finish(Relay *relay, int fatal_signal);

/* Ends linklab by the signal, so that its caller sees what the command's would have. It dumps no core. */
_Noreturn void end_by_signal(int number);
