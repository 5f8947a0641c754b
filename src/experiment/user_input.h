/* The standard input that the user gave linklab, for every launch of the user's program. */
#pragma once

typedef struct {
    const char *file;     /* to open for each launch, or NULL if there is no input */
    const char *identity; /* changes with the contents */
} UserInput;

/* Takes a file as it is, and reads a pipe to its end. A terminal is no input; nor is a pipe that stays
 * silent, as a batch system or ssh leaves one. Fails on a pipe that holds more than the stated limit. */
UserInput user_input_take(void);

/* Fails if a pipe that was taken for silent has spoken since. */
void user_input_require_none_missed(UserInput input);
