/* The processors and memory that this process may use. */
#pragma once

#include <jansson.h>
#include <sched.h>
#include <stdbool.h>

/* "cpu", "cpus", "kernel" and so on; "near_cpus" and "pinned_cpus" are lists for machine_cpus(). */
json_t *machine_describe(const char *gpu_pci);
cpu_set_t machine_cpus(const json_t *machine, const char *key);

/* How many jobs that each need `gigabytes` may run at once. */
size_t machine_workers(double gigabytes);

/* Under Slurm, hides the GPUs from a job that was granted none. */
void machine_honour_scheduler(void);

/* Waits until no other linklab on this machine is building or timing; held until exit. */
void machine_lock(void);

/* Milliseconds for a fixed piece of work that no toolkit affects: a gauge of drift between runs. */
double machine_pace(void);
