#include "launch/watcher.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "launch/echo.h"
#include "launch/supervise.h"
#include "launch/suspension.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    QUIET_TICK_MS = 1000, /* rare, so as not to disturb a timing */
    FINE_TICK_MS = 20,    /* once the timing is void: keeps the running clock exact under repeated stops */
    OVERDUE_MS = 2000,    /* no scheduler is this late; the machine itself stood still */
    LAST_READS = 16,      /* bounded, since a process left behind may still be writing */
};

/* The command then gets SIGPIPE, as it would have from stderr itself. */
static void stop_reading(Channel *channel) {
    close(channel->read_end);
    channel->read_end = -1;
}

/* A command's last words say why it failed, so the older half makes way. */
static void make_room(Text *kept, size_t length) {
    if (kept->count + length <= KEPT_OUTPUT_BYTES)
        return;
    const size_t half = kept->count / 2;
    memmove(kept->at, kept->at + half, kept->count - half);
    kept->count -= half;
    memset(kept->at + kept->count, 0, half);
}

static bool drain(Channel *channel) {
    char chunk[65536];
    const ssize_t length = read(channel->read_end, chunk, sizeof chunk);
    if (channel->echoed && length > 0) {
        make_room(&channel->kept, (size_t)length);
        if (!echo_bytes(chunk, (size_t)length))
            stop_reading(channel);
    }
    for (ssize_t i = 0; i < length && channel->kept.count < KEPT_OUTPUT_BYTES; i++)
        PUSH(channel->kept, chunk[i] ? chunk[i] : '?');
    return length > 0;
}

static void drain_rest(Channel *channel) {
    for (int turn = 0; turn < LAST_READS && drain(channel); turn++)
        continue;
}

/* Returns whether the launch is over. With every signal blocked, only a stop, a freeze or system sleep
 * interrupts epoll_wait, which unlike poll is never restarted. */
static bool wait_and_read(const Watcher *watcher, int wait_ms) {
    struct epoll_event ready[3];
    const int64_t start = now_ns();
    const int count = epoll_wait(watcher->events, ready, COUNT(ready), wait_ms);
    if (count < 0 || seconds_since(start) * 1e3 > wait_ms + OVERDUE_MS)
        note_suspension();
    bool over = false;
    for (int i = 0; i < count; i++) {
        if (ready[i].data.ptr)
            drain(ready[i].data.ptr);
        else
            over = true;
    }
    return over;
}

static void *watch(void *argument) {
    Watcher *watcher = argument;
    sigset_t every_signal;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_BLOCK, &every_signal, NULL);
    const size_t suspensions = suspension_count();
    const int64_t start = running_ns();
    for (bool over = false; !over;) {
        const double left_ms = (watcher->timeout_s - running_seconds_since(start)) * 1e3;
        const pid_t child = watcher->child;
        if (watcher->timeout_s > 0 && left_ms <= 0 && child && !watcher->timed_out) {
            watcher->timed_out = true;
            kill_tree(child);
        }
        const int tick_ms = suspension_count() == suspensions ? QUIET_TICK_MS : FINE_TICK_MS;
        over = wait_and_read(watcher, left_ms > 0 && left_ms < tick_ms ? (int)left_ms + 1 : tick_ms);
    }
    drain_rest(&watcher->output);
    drain_rest(&watcher->messages);
    return NULL;
}

static bool listen_to(const Watcher *watcher, int descriptor, Channel *channel) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = channel};
    return epoll_ctl(watcher->events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static bool open_channel(const Watcher *watcher, Channel *channel) {
    int ends[2];
    if (channel->echoed ? !echo_open(ends) : pipe2(ends, O_CLOEXEC) != 0)
        return false;
    channel->read_end = ends[0];
    channel->write_end = ends[1];
    return fcntl(channel->read_end, F_SETFL, O_NONBLOCK) == 0 &&
           listen_to(watcher, channel->read_end, channel);
}

static void close_channel(const Channel *channel) {
    close(channel->write_end);
    if (channel->read_end < 0)
        return;
    if (channel->echoed)
        echo_hand_over(channel->read_end);
    close(channel->read_end);
}

void watcher_start(Watcher *watcher) {
    watcher->events = epoll_create1(EPOLL_CLOEXEC);
    watcher->finished = eventfd(0, EFD_CLOEXEC);
    const bool ready = watcher->events >= 0 && watcher->finished >= 0 &&
                       listen_to(watcher, watcher->finished, NULL) &&
                       open_channel(watcher, &watcher->output) && open_channel(watcher, &watcher->messages);
    const int error = ready ? pthread_create(&watcher->thread, NULL, watch, watcher) : errno;
    if (error)
        fail("cannot prepare a launch: %s", strerror(error));
}

void watcher_finish(Watcher *watcher) {
    eventfd_write(watcher->finished, 1);
    pthread_join(watcher->thread, NULL);
    close(watcher->finished);
    close(watcher->events);
    close_channel(&watcher->output);
    close_channel(&watcher->messages);
}
