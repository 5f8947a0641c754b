/* nvprune: a copy of an archive with the GPU code for one kind of GPU. */
#pragma once

#include "build/cache.h"
#include "host/toolkit.h"

/* Whether this word of a link line names an archive that a pruned linkage passes through nvprune. */
bool is_prunable(const char *word);

/* `capability` is 90 for sm_90. */
Words prune_options(const Toolkit *toolkit, int capability);

/* Impossible without a capability, and for a GPU that nvprune or the archive does not know. */
Product prune_archive(const char *archive, const Toolkit *toolkit, int capability);
