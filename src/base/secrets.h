/* Finds tokens, passwords and URL credentials in commands and in programs' output. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *start; /* points into the text that was searched */
    size_t length;
    bool is_password; /* so it may be as plain as a word */
} Secret;

typedef LIST(Secret) Secrets;

/* In order, and not overlapping. A reference such as $HF_TOKEN is no secret. Changes nothing. */
Secrets secrets_in(const char *text);
