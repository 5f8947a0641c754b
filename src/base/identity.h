/* Where, in a text, a folder or a name identifies someone. Each function looks at position `at` of `text`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the absolute path `folder` stands there, and is not part of another path's name. */
bool is_folder_at(const char *text, const char *at, const char *folder);

/* Whether `word` stands there, and is not part of a longer word, a file name or an option's name. */
bool is_word_at(const char *text, const char *at, const char *word);

/* Whether a user's or host's name stands there as that name. */
bool is_name_at(const char *text, const char *at, const char *name);

/* The length of the name of someone's folder, such as "lee" in /home/lee/lib; 0 if none starts there. */
size_t owner_at(const char *text, const char *at);

/* Where the path that holds `at` begins. */
const char *path_start(const char *text, const char *at);

/* A word such as "gpu" or "build": common as a name, and far more common as itself. */
bool is_everyday_word(const char *word);
