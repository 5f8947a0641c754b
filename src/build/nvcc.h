/* What only nvcc can do. A capability is 90 for sm_90, or 0 if no GPU is known. All of it is thread-safe. */
#pragma once

#include "build/cache.h"
#include "host/toolkit.h"

/* NULL if the toolkit's nvcc compiles a kernel for this GPU here; else a reason to skip what needs it.
 * It really compiles one, once in each process. Without a capability it tries sm_75. */
const char *nvcc_problem(const Toolkit *toolkit, int capability);

/* Runs the job with the toolkit's nvcc as its tool. A failure that nvcc_problem() explains is a skip. */
Product nvcc_make(Job job, const Toolkit *toolkit, int capability);

/* The files, among these objects and archives, whose relocatable device code awaits a device link. */
Words awaiting_device_link(Words files);

/* Whether the file is the object that a device link makes. */
bool is_device_link_object(const char *path);

/* Links the device code of `files`, for the GPUs that they were compiled for, with that of `archives`. */
Product device_link(Words files, Words archives, const Toolkit *toolkit, int capability);
