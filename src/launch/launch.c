#include "launch/launch.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_OUTPUT, PIPE_MESSAGES, PIPE_COUNT };

/* Shared by the launching thread, the vfork child and the watcher thread. */
typedef struct {
    const Launch *request;
    const char *program;
    int pipes[PIPE_COUNT][2], finished;
    Text kept[PIPE_COUNT];
    _Atomic pid_t child;
    Outcome outcome;
} Flight;

static bool drain(Flight *flight, int which) {
    char chunk[65536];
    const ssize_t length = read(flight->pipes[which][0], chunk, sizeof chunk);
    for (ssize_t i = 0; i < length && flight->kept[which].count < KEPT_OUTPUT_BYTES; i++)
        PUSH(flight->kept[which], chunk[i] ? chunk[i] : '?');
    return length > 0;
}

/* Reads the pipes and enforces the time-out, so the launching thread does nothing but wait. */
static void *watch(void *argument) {
    Flight *flight = argument;
    const int64_t start = now_ns();
    struct pollfd events[] = {{flight->pipes[PIPE_OUTPUT][0], POLLIN, 0},
                              {flight->pipes[PIPE_MESSAGES][0], POLLIN, 0},
                              {flight->finished, POLLIN, 0}};
    while (!events[PIPE_COUNT].revents) {
        const double left = flight->request->timeout_s - seconds_since(start);
        if (flight->request->timeout_s > 0 && left <= 0 && flight->child && !flight->outcome.timed_out) {
            flight->outcome.timed_out = true;
            kill_tree(flight->child);
        }
        poll(events, COUNT(events), left > 0 && left < 1 ? (int)(left * 1e3) + 1 : 1000);
        for (int which = 0; which < PIPE_COUNT; which++)
            if (events[which].revents)
                drain(flight, which);
    }
    /* Bounded, since a process left behind may still be writing. */
    for (int which = 0; which < PIPE_COUNT; which++)
        for (int turn = 0; turn < 16 && drain(flight, which); turn++)
            continue;
    return NULL;
}

static bool redirect(const Flight *flight) {
    const Launch *request = flight->request;
    if (request->output == OUTPUT_INHERIT)
        return true;
    if (request->output == OUTPUT_TO_STDERR)
        return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    const int sink = request->output == OUTPUT_KEEP ? flight->pipes[PIPE_OUTPUT][1]
                                                    : open("/dev/null", O_WRONLY | O_CLOEXEC);
    return dup2(open(or_else(request->input_file, "/dev/null"), O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
           dup2(sink, STDOUT_FILENO) >= 0 && dup2(sink, STDERR_FILENO) >= 0 &&
           (!request->wants_messages || dup2(flight->pipes[PIPE_MESSAGES][1], MESSAGE_DESCRIPTOR) >= 0);
}

/* Runs in the parent's memory: only system calls from here on. */
static _Noreturn void become_child(Flight *flight) {
    const Launch *request = flight->request;
    flight->child = getpid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if (request->output < OUTPUT_INHERIT)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (redirect(flight) && (!request->folder || chdir(request->folder) == 0) &&
        (!request->cpus || sched_setaffinity(0, sizeof *request->cpus, request->cpus) == 0)) {
        flight->outcome.start_ns = now_ns();
        execve(flight->program, (char *const *)request->argv.at,
               request->environment.count ? (char *const *)request->environment.at : environ);
    }
    flight->outcome.start_error = errno;
    _exit(127);
}

static void run_child(Flight *flight) {
    /* vfork copies no page tables, so the harness's size never shows in a child's time. */
    const pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)
        become_child(flight); /* NOLINT(clang-analyzer-unix.Vfork) */
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    /* Ctrl-C is for the user's command to handle. */
    if (flight->request->output >= OUTPUT_INHERIT)
        signal(SIGINT, SIG_IGN);
    int status = 0;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0)
        fail("cannot wait for %s: %s", flight->program, strerror(errno));
    flight->outcome.end_ns = now_ns();
    flight->child = 0;
    flight->outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    flight->outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    flight->outcome.major_faults = usage.ru_majflt;
    flight->outcome.bytes_read = usage.ru_inblock * 512;
}

Outcome launch(const Launch *request) {
    Flight flight = {.request = request, .program = find_program(request->argv.at[0])};
    if (!flight.program)
        return (Outcome){.start_error = ENOENT, .output = "", .messages = ""};
    bool ready = (flight.finished = eventfd(0, EFD_CLOEXEC)) >= 0;
    for (int which = 0; which < PIPE_COUNT; which++)
        ready = ready && pipe2(flight.pipes[which], O_CLOEXEC) == 0 &&
                fcntl(flight.pipes[which][0], F_SETFL, O_NONBLOCK) == 0;
    pthread_t watcher;
    if (!ready || (errno = pthread_create(&watcher, NULL, watch, &flight)) != 0)
        fail("cannot prepare a launch: %s", strerror(errno));
    run_child(&flight);
    eventfd_write(flight.finished, 1);
    pthread_join(watcher, NULL);
    close(flight.finished);
    for (int which = 0; which < PIPE_COUNT; which++) {
        close(flight.pipes[which][0]);
        close(flight.pipes[which][1]);
    }
    flight.outcome.output = text_of(flight.kept[PIPE_OUTPUT]);
    flight.outcome.messages = text_of(flight.kept[PIPE_MESSAGES]);
    return flight.outcome;
}

int outcome_status(const Outcome *outcome) {
    if (outcome->start_error)
        return outcome->start_error == ENOENT ? 127 : 126;
    return outcome->signal ? 128 + outcome->signal : outcome->status;
}

bool outcome_ok(const Outcome *outcome) {
    return outcome_status(outcome) == 0 && !outcome->timed_out;
}

static const char *telling_line(const char *output) {
    static const char *const signs[] = {"undefined", "error", "cannot", "fatal", "not found", "fail"};
    const Words lines = split(output, "\r\n");
    EACH (line, lines)
        for (size_t i = 0; i < COUNT(signs); i++)
            if (strcasestr(*line, signs[i]) && !is_file(*line + strspn(*line, ". ")))
                return *line;
    return lines.count ? lines.at[lines.count - 1] : NULL;
}

const char *outcome_text(const Outcome *outcome, bool quote) {
    const char *text = outcome->start_error ? format("cannot be started: %s", strerror(outcome->start_error))
                       : outcome->timed_out ? "hung, and was killed at the time-out"
                       : outcome->signal
                           ? format("killed by signal %d (%s)", outcome->signal, strsignal(outcome->signal))
                           : format("exit %d", outcome->status);
    const char *line = quote ? telling_line(outcome->output) : NULL;
    return line ? format("%s: %.600s", text, line) : text;
}

void fail_if_disk_full(const Outcome *outcome) {
    static const char *const signs[] = {"No space left on device", "Disk quota exceeded",
                                        "File size limit exceeded"};
    for (size_t i = 0; i < COUNT(signs); i++)
        if (!outcome_ok(outcome) && strstr(outcome->output, signs[i]))
            fail("%s in %s or the temporary folder; make room, or set LINKLAB_CACHE", signs[i],
                 cache_folder());
}
