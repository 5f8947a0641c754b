/* The state that linklab was started with. It is recorded before main, so that whatever linklab changes
 * for its own use never reaches a command. */
#pragma once

/* Gives this process the caller's signal dispositions and mask, for an exec. Safe after vfork. */
void restore_caller_signals(void);

/* For constructors that change the state: they must run after it has been recorded. */
enum { RECORD_CALLER_PRIORITY = 101, AFTER_CALLER_PRIORITY };
