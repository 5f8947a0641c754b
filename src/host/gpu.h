/* The GPU that a child would get as device 0. The driver is only ever opened in a forked process:
 * held open here, it would make every child's driver start ten times faster. */
#pragma once

#include <jansson.h>
#include <sys/types.h>

/* Calls `describe` in a forked process and returns what it wrote into the object. */
json_t *describe_apart(void (*describe)(json_t *description, const char *argument), const char *argument);

/* Has "name", "capability", "pci", "library" and NVML's state, or else "absent" with the reason. */
json_t *gpu_describe(void);

/* Only NVML's state, which is much quicker. */
json_t *gpu_state(const char *pci);

/* A process that keeps the driver initialised until it is killed. */
pid_t gpu_hold_driver(void);

/* The kernel module's version, or NULL. */
const char *kernel_driver_version(void);
