#include "base/fail.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

int fail_status = EXIT_TROUBLE;

static bool progress_drawn;

void progress_clear(void) {
    if (progress_drawn)
        fputs("\r\033[K", stderr);
    progress_drawn = false;
}

/* Allocates nothing: running out of memory is reported through here. */
static void print_message(const char *pattern, va_list arguments) {
    char message[8192];
    vsnprintf(message, sizeof message, pattern, arguments);
    make_printable(message);
    progress_clear();
    fprintf(stderr, "linklab: %s\n", message);
}

void fail(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    print_message(pattern, arguments);
    va_end(arguments);
    fflush(stdout);
    _exit(fail_status);
}

void say(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    print_message(pattern, arguments);
    va_end(arguments);
}

void progress(const char *stage, const char *detail, double seconds_left) {
    static uint64_t last_stage;
    struct winsize window;
    const char *terminal = getenv("TERM");
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || !terminal || equal(terminal, "dumb")) {
        if (last_stage != hash_text(stage))
            say("%s", stage);
        last_stage = hash_text(stage);
        return;
    }
    char line[256];
    snprintf(line, sizeof line, "[%d:%02d left] %s %s", (int)seconds_left / 60, (int)seconds_left % 60, stage,
             detail);
    make_printable(line);
    fprintf(stderr, "\r\033[K%.*s", window.ws_col > 1 ? window.ws_col - 1 : 79, line);
    progress_drawn = true;
}
