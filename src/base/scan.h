/* Small questions that a walk through a text asks. They allocate nothing. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

/* A blank at the start of `text`. */
static inline char letter_before(const char *text, const char *at) {
    if (at == text)
        return ' ';
    return at[-1];
}

/* Whether `word` is one of the blank-separated words of `list`, in any case. */
static inline bool is_listed(const char *list, const char *word) {
    const size_t length = strlen(word);
    if (!length || strchr(word, ' '))
        return false;
    for (const char *at = strcasestr(list, word); at; at = strcasestr(at + 1, word))
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}
