/* One child process, from exec to exit. */
#pragma once

#include "base/text.h"

#include <sched.h>
#include <sys/types.h>

typedef enum {
    OUTPUT_KEEP,      /* stdout and stderr together, up to KEPT_OUTPUT_BYTES */
    OUTPUT_DISCARD,   /* to /dev/null */
    OUTPUT_INHERIT,   /* stdin too: the command is the user's own, in the foreground */
    OUTPUT_TO_STDERR, /* the same, but stdout stays free for a report */
} OutputMode;

/* Where the workload's probe writes its messages. */
enum { MESSAGE_DESCRIPTOR = 97 };

typedef struct {
    Words argv;
    Words environment; /* empty: this process's */
    const char *folder, *input_file;
    const cpu_set_t *cpus;
    double timeout_s; /* 0: none */
    OutputMode output;
    bool wants_messages;
} Launch;

typedef struct {
    int start_error; /* errno if the program could not be executed */
    int status, signal;
    bool timed_out;
    bool suspended;           /* the job was stopped meanwhile, so the times below mean nothing */
    int64_t start_ns, end_ns; /* just before exec; just after exit */
    long major_faults, bytes_read;
    const char *output, *messages;
} Outcome;

Outcome launch(const Launch *request);
bool outcome_ok(const Outcome *outcome);

/* As a shell would report it: 127 not found, 126 not executable, 128 + a signal. */
int outcome_status(const Outcome *outcome);

/* "exit 1", "killed by Segmentation fault", and so on; with `quote`, also the telling line of output. */
const char *outcome_text(const Outcome *outcome, bool quote);

/* Stops the harness if the child met a full disk, which must not be recorded as the child's fault. */
void fail_if_disk_full(const Outcome *outcome);

/* Forks, and returns in a descendant. Whichever of these processes is killed, even by SIGKILL, the
 * others kill everything it started. */
void supervise(void);

/* Kills what earlier children left running, except `spared`. Not while another thread has a child. */
void kill_strays(pid_t spared);
void kill_tree(pid_t root);
