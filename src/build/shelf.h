/* The cache's folders: which are in use, and which go when it is full. Safe between threads, between
 * processes, and between nodes whose file system has locks. */
#pragma once

#include "base/text.h"

/* A file in each folder. Its time is the last use, and no folder without it is ever removed. */
#define SHELF_MARKER "lock"

/* Creates the cache's folder `name` if need be, marks it as used now, and keeps every linklab from
 * removing it until this process ends. Returns its path. */
const char *shelf_use(const char *name);

/* The stated size of the cache in bytes: LINKLAB_CACHE_GB, or the default. Fails on a bad value. */
double shelf_limit(void);

/* Removes the least recently used folders that no process is using, until the rest fit the limit. */
void shelf_trim(void);
