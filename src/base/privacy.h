/* Makes observed text (paths, commands, children's output) safe to publish. */
#pragma once

/* Learns the host name, user name and home folder. Call once, before any other function here. */
void privacy_start(void);

/* From now on `path` is written as `name`. Not thread-safe. */
void privacy_alias(const char *path, const char *name);

/* Returns printable text without aliased paths, home folders, user or host names, or GPU UUIDs.
 * What takes their place ($HOME, $USER, $HOSTNAME) expands to the original in the user's shell. */
const char *scrubbed(const char *text);
