#include "launch/audit.h"

#include "base/bounds.h"
#include "base/files.h"
#include "elf/object.h"
#include "launch/environment.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An event is these fields, each ended by a NUL. */
enum { FIELD_PROCESS, FIELD_EVENT, FIELD_FIRST, FIELD_SECOND, FIELD_COUNT };

static Process *process_for(Audit *audit, const char *id) {
    for (size_t i = audit->processes.count; i > 0; i--)
        if (equal(audit->processes.at[i - 1].id, id))
            return &audit->processes.at[i - 1];
    return NULL;
}

static void take_close(Process *process, const char *path, bool unfinished) {
    process->exited |= equal(path, process->program);
    for (size_t i = process->requests.count; process->requests.at && i > 0 && !process->exited; i--) {
        Request *request = &process->requests.at[i - 1];
        if (equal(request->served, path)) {
            request->unloaded = true;
            request->unfinished = unfinished;
            return;
        }
    }
}

static void take_event(Audit *audit, Process *process, const char *event, const char *first,
                       const char *second) {
    Request *request = process->requests.count ? &process->requests.at[process->requests.count - 1] : NULL;
    if (equal(event, "environment")) {
        process->library_path = first;
        process->preload = second;
    } else if (equal(event, "ask")) {
        PUSH(process->requests, {.name = first,
                                 .requester = second,
                                 .after_start = process->started,
                                 .order = ++audit->request_count});
    } else if (equal(event, "try") && request) {
        PUSH(request->attempts, {first, (unsigned)strtoul(second, NULL, 10), false});
    } else if (equal(event, "hide") && request && request->attempts.count) {
        request->attempts.at[request->attempts.count - 1].hidden = true;
        words_add_once(&audit->hidden_files, first);
        words_add_once(&audit->matched, second);
    } else if (equal(event, "match")) {
        words_add_once(&audit->matched, second);
    } else if (equal(event, "open")) {
        words_add_once(&process->objects, first);
        if (request && !request->served && request->attempts.count)
            request->served = first;
    } else if (equal(event, "started")) {
        process->started = true;
    } else if (equal(event, "close")) {
        take_close(process, first, *second);
    }
}

/* A search that ends at a file already loaded under another name raises no "open". */
static void resolve_aliases(Process *process) {
    EACH (request, process->requests) {
        const Attempt *last =
            request->attempts.count ? &request->attempts.at[request->attempts.count - 1] : NULL;
        if (request->served || !last || last->hidden)
            continue;
        EACH (object, process->objects)
            if (same_file(*object, last->path))
                request->served = last->path;
    }
}

void audit_parse(Audit *audit, Text log) {
    const char *fields[FIELD_COUNT];
    size_t filled = 0;
    for (size_t at = 0; at < log.count; at += strlen(log.at + at) + 1) {
        fields[filled++] = log.at + at;
        if (filled < FIELD_COUNT)
            continue;
        filled = 0;
        Process *process =
            equal(fields[FIELD_EVENT], "process") ? NULL : process_for(audit, fields[FIELD_PROCESS]);
        if (process)
            take_event(audit, process, fields[FIELD_EVENT], fields[FIELD_FIRST], fields[FIELD_SECOND]);
        else if (equal(fields[FIELD_EVENT], "process"))
            PUSH(audit->processes,
                 {fields[FIELD_PROCESS], fields[FIELD_FIRST], "", "", .objects = WORDS(fields[FIELD_FIRST])});
    }
    EACH (process, audit->processes)
        resolve_aliases(process);
}

/* Adds to a list that an outer linklab may have begun. */
static const char *extended(Words environment, const char *name, const char *separator, Words items) {
    Words all = split(or_else(environment_get(environment, name), ""), separator);
    EACH (item, items)
        words_add_once(&all, *item);
    return format("%s=%s", name, join(all, separator));
}

Words hiding_environment(Words environment, Words hide) {
    const char *module = path_join(folder_of(own_executable()), "linklab-audit.so");
    if (!is_file(module) || strchr(module, ':'))
        fail("cannot use %s: %s", module,
             is_file(module) ? "LD_AUDIT takes no path with a colon" : "it is missing");
    return environment_with(environment, WORDS(extended(environment, "LD_AUDIT", ":", WORDS(module)),
                                               extended(environment, "LINKLAB_HIDE", "\n", hide)));
}

const char *audit_obstacle(const char *program) {
    const char *path = find_program(program);
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return NULL;
    if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getgid()))
        return "it is set-user-ID or set-group-ID, so the loader ignores audit modules";
    const Dynamic dynamic = read_dynamic(path);
    return dynamic.problem || dynamic.interpreter || dynamic.soname
               ? NULL
               : "it is fully static, and uses no loader";
}

Audit launch_audited(Launch request, Words hide) {
    char *log_path = format("%s/linklab-audit-XXXXXX", absolute_path(or_else(getenv("TMPDIR"), "/tmp")));
    const int log = mkstemp(log_path);
    /* A whole ignored event, to learn now whether the disk has room. */
    if (log < 0 || write(log, "\0\0\0", FIELD_COUNT) != FIELD_COUNT)
        fail("cannot write %s: %s", log_path, strerror(errno));
    close(log);
    Words environment =
        hiding_environment(request.environment.count ? request.environment : environment_inherited(), hide);
    request.environment = environment_with(
        environment, WORDS(extended(environment, "LINKLAB_AUDIT_LOG", "\n", WORDS(log_path))));
    Audit audit = {.outcome = launch(&request)};
    const Text events = read_file(log_path, (size_t)MAX_AUDIT_MIB << 20);
    const int cause = errno;
    unlink(log_path);
    if (!events.at)
        fail("cannot read the loader's log (at most %d MiB): %s", MAX_AUDIT_MIB, strerror(cause));
    audit_parse(&audit, events);
    return audit;
}

Words hide_targets(Words given) {
    if (given.count > MAX_HIDDEN)
        fail("at most %d libraries can be hidden at once", MAX_HIDDEN);
    Words targets = {0};
    EACH (target, given) {
        if (!**target || strchr(*target, '\n'))
            fail("a library to hide cannot be empty or hold a line break");
        if (strchr(*target, '/') && !is_file(*target))
            fail("cannot hide %s: there is no such file", *target);
        PUSH(targets, strchr(*target, '/') ? absolute_path(*target) : *target);
    }
    return targets;
}
