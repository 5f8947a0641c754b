/* Files of the user's that a build is made to replace, and that are then put back. Nothing is moved or
 * deleted, so if linklab is killed the user has the old file or the one that the build made. */
#pragma once

#include "base/text.h"

#include <sys/stat.h>

typedef struct {
    const char *path;
    int descriptor; /* keeps the contents when a linker replaces the file */
    struct stat status;
} HeldFile;

typedef LIST(HeldFile) HeldFiles;

/* Remembers the file as it is now, unless it is held already. */
void hold_file(HeldFiles *held, const char *path);

/* Gives it a time before that of anything it was made from. */
void make_outdated(const char *path);

/* Restores each one's contents, mode and times, and lets go of it. */
void restore_files(HeldFiles held);
