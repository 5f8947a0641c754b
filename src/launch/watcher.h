/* The thread that reads a child's pipes and enforces its time-out, so that the launching thread does
 * nothing but wait. Private to launch.c. */
#pragma once

#include "base/text.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct {
    int read_end, write_end;
    bool echoed; /* copied to stderr as it comes */
    Text kept;   /* up to KEPT_OUTPUT_BYTES: the first, or if echoed the last */
} Channel;

typedef struct {
    double timeout_s;    /* of running time; 0: none */
    _Atomic pid_t child; /* set by the launcher while there is one */
    Channel output, messages;
    bool timed_out;
    int events, finished;
    pthread_t thread;
} Watcher;

/* Opens the channels and starts the thread. Only `timeout_s` and `output.echoed` are set beforehand. */
void watcher_start(Watcher *watcher);

/* Reads what is left and closes everything. Only then may `kept` and `timed_out` be read. */
void watcher_finish(Watcher *watcher);
