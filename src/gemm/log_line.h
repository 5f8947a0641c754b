/* One line of cuBLASLt's log (CUBLASLT_LOG_FILE), as a case. Nothing here allocates. */
#pragma once

#include "gemm/case.h"

typedef enum {
    LINE_FOREIGN,   /* not cuBLASLt's */
    LINE_OTHER,     /* cuBLASLt's, but no product */
    LINE_CASE,      /* a product that can be replayed */
    LINE_NO_REPLAY, /* a product that cannot */
} LineKind;

enum { CAUSE_BYTES = 128 };

/* Sets `product` for LINE_CASE, and `cause` for LINE_NO_REPLAY. */
LineKind log_line_read(const char *line, GemmCase *product, char cause[CAUSE_BYTES]);
