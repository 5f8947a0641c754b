/* Judges by its name whether an option, variable, macro or header holds a credential. */
#pragma once

typedef enum {
    KEY_ORDINARY, /* --max-tokens, -DN, --password-file */
    KEY_DOUBTFUL, /* HF_TOKEN_PROD, --key-format: only a long value is a credential */
    KEY_TOKEN,    /* HF_TOKEN, --key: any value but a small number, a yes or no, or a path */
    KEY_PASSWORD  /* PGPASSWORD, -DAPI_KEY: any value but a yes or no; it may hold blanks */
} KeyKind;

/* `key` is as it was written, with its dashes or its -D. */
KeyKind key_kind(const char *key);
