/* Counts the products in a cuBLASLt log of any length, a piece at a time, in bounded memory. */
#pragma once

#include "gemm/log_line.h"

enum { LONGEST_LOG_LINE = 8192, MOST_CAUSES = 16 };

typedef struct {
    char cause[CAUSE_BYTES];
    int64_t calls;
} LeftOut;

/* All zeros is a log with nothing read yet. */
typedef struct {
    CaseTally tally;
    int64_t calls;               /* in `tally` */
    int64_t calls_left_out;      /* products that cannot be replayed */
    int64_t own_lines;           /* cuBLASLt's, of any level */
    LeftOut causes[MOST_CAUSES]; /* the first that were seen; their calls need not add up to all */
    size_t cause_count;
    char line[LONGEST_LOG_LINE]; /* what came after the last line end */
    size_t line_length;
} GemmLog;

void log_add(GemmLog *log, const char *bytes, size_t length);

/* Takes a last line that has no line end. */
void log_finish(GemmLog *log);
