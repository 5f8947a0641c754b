#include "launch/suspension.h"

#include "base/clock.h"
#include "launch/caller.h"

#include <pthread.h>
#include <signal.h>

typedef struct {
    size_t count;
    int64_t suspended_ns;
    int64_t last_look_ns;
} Tally;

static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
static Tally tally;
static sigset_t continue_signal;

/* A blocked SIGCONT still resumes the process, and then stays pending as the proof of a stop. */
__attribute__((constructor(AFTER_CALLER_PRIORITY))) static void keep_continue_pending(void) {
    sigemptyset(&continue_signal);
    sigaddset(&continue_signal, SIGCONT);
    sigprocmask(SIG_BLOCK, &continue_signal, NULL);
    tally.last_look_ns = now_ns();
}

static bool take_continue_signal(void) {
    return sigtimedwait(&continue_signal, NULL, &(struct timespec){0}) == SIGCONT;
}

static Tally look(bool known_suspended) {
    pthread_mutex_lock(&tally_lock);
    /* In this order, a stop between the two lines is never mistaken for running time. */
    int64_t now = now_ns();
    if (take_continue_signal() || known_suspended) {
        now = now_ns();
        tally.count++;
        tally.suspended_ns += now - tally.last_look_ns;
    }
    tally.last_look_ns = now;
    const Tally seen = tally;
    pthread_mutex_unlock(&tally_lock);
    return seen;
}

int64_t running_ns(void) {
    const Tally seen = look(false);
    return seen.last_look_ns - seen.suspended_ns;
}

double running_seconds_since(int64_t start_running_ns) {
    return (double)(running_ns() - start_running_ns) / 1e9;
}

size_t suspension_count(void) {
    return look(false).count;
}

void note_suspension(void) {
    look(true);
}
