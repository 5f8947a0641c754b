/* Everything that one `linklab run` knows while it works. */
#pragma once

#include "base/manifest.h"
#include "build/program.h"
#include "launch/launch.h"
#include "record/metric.h"
#include "record/run.h"

typedef struct {
    Words experiments; /* NAME or NAME:GROUP; empty for all */
    Words toolkits, linkages;
    Workload workload;
    const char *out, *command, *reproduce;
    bool quick;
    size_t rounds; /* 0: as each experiment plans */
    uint64_t seed;
    int capability; /* to prune for; 0: the GPU's */
    double timeout_s;
    Margins margins;
} Options;

typedef struct Session Session;
typedef struct Experiment Experiment;

typedef struct {
    const char *name;
    /* Fails on a bad manifest; returns the linkages to build, and sets `seconds`. */
    Words (*prepare)(const Session *session, Experiment *experiment);
    void (*run)(Session *session, const Experiment *experiment);
} Kind;

struct Experiment {
    const char *name, *folder, *question;
    const char *only_group;
    const char *workload; /* "own", "user" or "any" */
    const Kind *kind;
    Manifest sections; /* after [experiment] */
    double order, seconds;
};

typedef LIST(Experiment) Experiments;

struct Session {
    Options options;
    Linkages linkages;
    Toolkits toolkits;
    Experiments experiments;
    Programs programs;
    json_t *gpu, *machine;
    cpu_set_t cpus;
    Run *run;
    double seconds_after; /* planned for what follows the work in hand */
};

extern const Kind footprint_kind, hide_kind, timing_kind, steps_kind;

Experiments experiments_read(bool quick);

/* Checks the request and the manifests, and finds the toolkits and the GPU. */
Session *session_open(Options options);

/* Returns how many programs failed to build. */
size_t session_build(Session *session);

/* Runs into a new folder or, with `resume`, finishes the run that is there. */
Run *session_run(Session *session, bool resume);

/* A run's header without toolkits. Takes a reference to `machine`. */
json_t *header_new(const Options *options, json_t *machine);

/* The standard linkages, or those that the user chose; the baseline is first. */
Words session_linkages(const Session *session);
const Program *session_program(const Session *session, const Toolkit *toolkit, const char *linkage);

/* Why this toolkit cannot use a GPU here, or NULL. */
const char *session_gpu_problem(const Session *session, const Toolkit *toolkit);
Words session_environment(const Session *session, const Toolkit *toolkit);

/* With `stop_at_main`, the program ends once cuBLAS is in memory, which needs no GPU. */
Launch session_launch(const Session *session, const Program *program, bool stop_at_main);

json_t *check_new(CellId id, const char *metric, const char *verdict, const char *note);

/* Records why the program is missing from `id`, if it is, and returns whether it can run. */
bool session_require(Session *session, const Program *program, CellId id);

/* Records the sizes and dependencies of one program; returns the bytes to ship, or NAN. */
double record_footprint(Session *session, const Program *program, const char *experiment);
