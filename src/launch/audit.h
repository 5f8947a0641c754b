/* Observing the real loader, and hiding libraries from it, through the module in audit_module.c. */
#pragma once

#include "launch/launch.h"

typedef struct {
    const char *path;
    unsigned rule; /* LA_SER_* */
    bool hidden;
} Attempt;

/* One library that the loader looked for. */
typedef struct {
    const char *name, *requester;
    LIST(Attempt) attempts;
    const char *served; /* NULL if it found none that it could use */
    size_t order;       /* among all the command's requests, from 1 */
    bool after_start;   /* asked for once the program was running */
    bool unloaded;      /* closed before the process ended */
    bool unfinished;    /* and was never relocated: its dlopen failed */
} Request;

typedef struct {
    const char *id, *program, *library_path, *preload;
    LIST(Request) requests;
    Words objects; /* every file that it mapped, the program first */
    bool started;  /* everything it links was loaded and relocated */
    bool exited;   /* through exit(), not by exec, _exit or a signal */
} Process;

typedef struct {
    Outcome outcome;
    LIST(Process) processes; /* empty if the module never reported in */
    size_t request_count;
    Words hidden_files; /* existing files that were withheld */
    Words matched;      /* those of `hide` that a search matched */
} Audit;

/* Why the loader would ignore the module for this program, or NULL. */
const char *audit_obstacle(const char *program);

/* Each of `hide` is a name (libcudart), a soname or a path. */
Audit launch_audited(Launch request, Words hide);

/* Only hides, at the least cost, for timed launches. */
Words hiding_environment(Words environment, Words hide);

/* Checks the user's LIB arguments, and makes the paths among them absolute. */
Words hide_targets(Words given);

void audit_parse(Audit *audit, Text log);

/* Removes the files from this process's view, in a new mount namespace. NULL, or why it cannot. */
const char *hide_by_mount(Words paths);
