#include "gemm/log.h"

#include <stdio.h>

static void leave_out(GemmLog *log, const char *cause) {
    log->calls_left_out++;
    size_t at = 0;
    while (at < log->cause_count && !equal(log->causes[at].cause, cause))
        at++;
    if (at == MOST_CAUSES)
        return;
    if (at == log->cause_count)
        snprintf(log->causes[log->cause_count++].cause, CAUSE_BYTES, "%s", cause);
    log->causes[at].calls++;
}

void log_finish(GemmLog *log) {
    log->line[log->line_length] = '\0';
    log->line_length = 0;
    GemmCase product;
    char cause[CAUSE_BYTES];
    const LineKind kind = log_line_read(log->line, &product, cause);
    log->own_lines += kind != LINE_FOREIGN;
    if (kind == LINE_NO_REPLAY)
        leave_out(log, cause);
    else if (kind == LINE_CASE && tally_add(&log->tally, &product))
        log->calls++;
    else if (kind == LINE_CASE)
        leave_out(log, "a cases file has no room for more shapes");
}

/* A log on standard output may follow a long progress bar on one line, so a line's end is what is kept. */
static void add_to_line(GemmLog *log, const char *bytes, size_t length) {
    enum { KEPT = LONGEST_LOG_LINE / 2 };
    if (length >= KEPT) {
        bytes += length - (KEPT - 1);
        length = KEPT - 1;
        log->line_length = 0;
    }
    if (log->line_length + length >= LONGEST_LOG_LINE) {
        memmove(log->line, log->line + log->line_length - KEPT, KEPT);
        log->line_length = KEPT;
    }
    char *added = memcpy(log->line + log->line_length, bytes, length);
    log->line_length += length;
    /* Two processes that wrote one file leave holes in it. */
    for (char *hole = added; (hole = memchr(hole, '\0', (size_t)(added + length - hole)));)
        *hole = ' ';
}

void log_add(GemmLog *log, const char *bytes, size_t length) {
    for (const char *line_end; (line_end = memchr(bytes, '\n', length));) {
        const size_t taken = (size_t)(line_end - bytes);
        add_to_line(log, bytes, taken);
        log_finish(log);
        bytes += taken + 1;
        length -= taken + 1;
    }
    add_to_line(log, bytes, length);
}
