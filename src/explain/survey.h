/* Questions about one observed process. The loader's search is never redone here: only the files
 * that it did not take are looked for. */
#pragma once

#include "elf/object.h"
#include "explain/explain.h"

typedef struct {
    const Process *process;
    const Outcome *outcome; /* of the whole command */
    bool failed; /* by itself, and with every process in sight, so that what was seen may be blamed */
    size_t request_count;
    Findings *findings;
} Case;

const Dynamic *dynamic_of(const char *path);

/* The folders of a file's RUNPATH, or else of its RPATH. */
Words search_path_of(const char *path);

/* The loaded file with `folder` in its RUNPATH, or with `runpath` false in its RPATH; else NULL. */
const char *path_owner(const Process *process, const char *folder, bool runpath);

/* What made the loader try a path. */
typedef enum {
    RULE_RPATH,
    RULE_LIBRARY_PATH,
    RULE_RUNPATH,
    RULE_CACHE,
    RULE_DEFAULT_FOLDER,
    RULE_PRELOAD,
    RULE_OWN_PATH, /* the name that was asked for is a path */
} Rule;

Rule rule_of(const Process *process, const Request *request, const Attempt *attempt);
const char *rule_text(const Process *process, const Request *request, const Attempt *attempt);

/* The same, for the attempt that served the request. */
Rule served_rule(const Process *process, const Request *request);
const char *served_rule_text(const Process *process, const Request *request);

bool is_needed(const Request *request); /* by DT_NEEDED, as opposed to dlopen or LD_PRELOAD */
const Request *request_for(const Process *process, const char *name);
bool is_driver(const char *name);

/* Loadable files, stubs aside, that match a name or glob. Without `anywhere`, only those in the
 * folders that the process and its files name. */
Words find_copies(const Process *process, const char *pattern, bool anywhere);

/* Those under the request's name whose contents differ from the file that was served. */
Words other_copies(const Process *process, const Request *request, bool anywhere);
bool differ(const char *a, const char *b);

/* "580.65.06" for a link that leads to libcuda.so.580.65.06; "" if the name has only a major. */
const char *release_of(const char *path);
const char *with_target(const char *path);

/* A command that makes the loader take `file` for this request. */
const char *prefer_command(const Process *process, const Request *request, const char *file);

Finding *add_finding(const Case *subject, Certainty certainty, const char *cause);

void check_missing(const Case *subject, const Request *request);
void check_binding(const Case *subject);
void check_choice(const Case *subject, const Request *request);
