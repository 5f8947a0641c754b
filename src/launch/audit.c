#include "launch/audit.h"

#include "base/bounds.h"
#include "base/files.h"
#include "launch/audit_log.h"
#include "launch/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Adds to a list that an outer linklab may have begun. */
static const char *extended(Words environment, const char *name, const char *separator, Words items) {
    Words all = split(or_else(environment_get(environment, name), ""), separator);
    EACH (item, items)
        words_add_once(&all, *item);
    return format("%s=%s", name, join(all, separator));
}

static Words hiding_environment(Words environment, Words hide) {
    const char *module = path_join(folder_of(own_executable()), MODULE_FILE);
    if (!is_file(module) || strchr(module, ':'))
        fail("cannot use %s: %s", module,
             is_file(module) ? "LD_AUDIT takes no path with a colon" : "it is missing");
    return environment_with(environment, WORDS(extended(environment, "LD_AUDIT", ":", WORDS(module)),
                                               extended(environment, HIDE_VARIABLE, "\n", hide)));
}

static int create_log(char *path_template) {
    const int log = mkostemp(path_template, O_CLOEXEC);
    if (log >= 0 && write(log, &(LogHeader){0}, sizeof(LogHeader)) == sizeof(LogHeader))
        return log;
    const int cause = errno;
    if (log >= 0)
        unlink(path_template);
    fail("cannot write %s: %s; set TMPDIR to a folder with room", path_template, strerror(cause));
}

/* Each watched process holds a lock on the log. Helpers such as that of Python's multiprocessing end only
 * when they see the command gone, so they get a moment. */
static bool stays_in_use(int log) {
    enum { LOOKS = 50, PAUSE_US = 10 * 1000 };
    for (int look = 0; look < LOOKS; look++) {
        if (flock(log, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return false;
        usleep(PAUSE_US);
    }
    return true;
}

/* Through the descriptor, since the command may have emptied the temporary folder. */
static void read_log(Audit *audit, int log) {
    const bool in_use = stays_in_use(log);
    const Text whole = read_file(format("/proc/self/fd/%d", log), (size_t)MAX_AUDIT_MIB << 20);
    LogHeader header = {.cut_error = whole.at ? ENODATA : errno};
    if (whole.at && whole.count >= sizeof header)
        memcpy(&header, whole.at, sizeof header);
    if (header.cut_error)
        PUSH(audit->gaps, {.kind = GAP_LOG_CUT, .error = header.cut_error});
    if (whole.at && whole.count >= sizeof header)
        audit_parse(audit, (Text){.at = whole.at + sizeof header, .count = whole.count - sizeof header});
    if (in_use && !audit_has_gap(audit, GAP_STILL_RUNNING))
        PUSH(audit->gaps, {.kind = GAP_STILL_RUNNING});
}

Audit launch_audited(Launch request, Words hide) {
    const Words hiding =
        hiding_environment(request.environment.count ? request.environment : environment_inherited(), hide);
    char *log_path = format("%s/linklab-audit-XXXXXX", absolute_path(or_else(getenv("TMPDIR"), "/tmp")));
    const int log = create_log(log_path);
    request.environment =
        environment_with(hiding, WORDS(extended(hiding, LOGS_VARIABLE, "\n", WORDS(log_path))));
    Audit audit = {.outcome = launch(&request)};
    audit.program = audit.outcome.start_error ? NULL : request.argv.at[0];
    read_log(&audit, log);
    unlink(log_path);
    close(log);
    audit.hiding_environment = environment_with(hiding, audit.tls_settings);
    return audit;
}

static Words files_for(const char *path) {
    if (is_file(path))
        return WORDS(absolute_path(path));
    const Words matches = find_paths(*path == '/' ? "/" : absolute_path("."), path + strspn(path, "/"));
    Words files = {0};
    EACH (match, matches)
        if (is_file(*match))
            PUSH(files, *match);
    if (!files.count)
        fail("cannot hide %s: there is no such file", path);
    return files;
}

Words hide_targets(Words given) {
    Words targets = {0};
    EACH (target, given) {
        if (strchr(*target, '/'))
            words_extend(&targets, files_for(*target));
        else if (strpbrk(*target, "{}|^$, ") || strstr(*target, "[:"))
            fail("cannot hide '%s': a pattern may use *, ? and [a-z]; give several libraries one by one",
                 *target);
        else
            PUSH(targets, *target);
        if (targets.count > MAX_HIDDEN)
            fail("at most %d libraries can be hidden at once", MAX_HIDDEN);
    }
    EACH (target, targets)
        if (!**target || strchr(*target, '\n'))
            fail("a library to hide cannot be empty or hold a line break");
    return targets;
}

bool audit_report_blind_spot(const Audit *audit) {
    const char *starter = audit_unseen_starter(audit);
    if (starter)
        say("%s is a Go program: a child of it that is static or has a cleared environment would go "
            "unnoticed",
            starter);
    return starter != NULL;
}

void audit_report_targets(const Audit *audit, Words targets) {
    if (!audit_saw_everything(audit)) {
        say("%s", audit_gap_text(audit));
        return;
    }
    const bool has_blind_spot = audit_report_blind_spot(audit);
    EACH (target, targets) {
        if (words_have(audit->matched, *target))
            continue;
        if (has_blind_spot)
            say("no watched process asked for %s; hide --mount holds for the others too", *target);
        else
            say("the command never asked for %s", *target);
    }
}
