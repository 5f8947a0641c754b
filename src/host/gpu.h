/* The GPU that a child would get as device 0. The driver is only ever opened in a forked process:
 * held open here, it would make every child's driver start ten times faster. */
#pragma once

#include "record/setting.h"

#include <sys/types.h>

typedef struct {
    GpuSetting setting; /* `absent` is NULL if it can be used */
    /* Never stored. Both are "" if unknown. */
    const char *library, *pci;
} Gpu;

/* Under Slurm it first narrows CUDA_VISIBLE_DEVICES to what the job was granted, where nothing else has. */
Gpu gpu_describe(void);

/* Only what NVML says, which is much quicker. All NAN for an absent GPU. */
GpuState gpu_state(const Gpu *gpu);

/* Starts the driver and a context in this very process; false if there is no driver to start. */
bool gpu_start_here(void);

/* A process that keeps the driver initialised until it is killed. */
pid_t gpu_hold_driver(void);

/* The kernel module's version, or NULL. */
const char *kernel_driver_version(void);
