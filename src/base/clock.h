/* CLOCK_MONOTONIC: the one clock that the harness and its children share. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline double seconds_since(int64_t start_ns) {
    return (double)(now_ns() - start_ns) / 1e9;
}
