/* The probe is linked into every measured program and wraps its main. It writes one message a line
 * to the descriptor in LINKLAB_MESSAGES:
 *   time preinit|main|exit NS    value METRIC[@CASE] NUMBER    map PATH
 *   error CALL CODE              wrong TEXT                    digest TEXT    throttle TEXT
 * With LINKLAB_STOP set, the program ends as soon as cuBLAS is in memory, before its own main. */
#pragma once

#include <stdint.h>

int64_t probe_now(void);
void probe_say(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Defined only by the dlopen shim: returns once cuBLAS is loaded. */
void cublas_shim_open(void) __attribute__((weak));

/* Calls it where there is one, and reports the wait as the phase "dlopen". */
void probe_open_cublas(void);
