#pragma once

#include <stddef.h>

typedef void Task(void *context, size_t index);

/* Calls `work` for every index, started in rising order on up to `workers` threads. `finish`, if
 * given, is called in index order, one call at a time, as soon as all earlier work is done. */
void parallel_for(size_t count, size_t workers, Task *work, Task *finish, void *context);
