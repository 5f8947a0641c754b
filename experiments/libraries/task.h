/* One small task for one library. main.c times it, and has its result checked. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each library's file defines these two. The first ends with the result in the host's memory. */
void task_run(void);
bool task_is_right(void);

/* Exits if a call fails, after reporting its name and code. */
#define MUST(call) task_must(#call, call)
void task_must(const char *call, int code);

/* New memory on the device, with a copy of `bytes` unless that is NULL. */
void *to_device(const void *bytes, size_t length);
void from_device(void *host, const void *device, size_t length);
