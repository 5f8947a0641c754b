#include "base/experiments.h"

#include "base/files.h"

#include <stdlib.h>

const char *experiments_folder(void) {
    return absolute_path(or_else(getenv("LINKLAB_EXPERIMENTS"), own_path("experiments")));
}

const char *experiments_file(const char *name) {
    const char *chosen = path_join(experiments_folder(), name);
    const char *own = path_join(own_path("experiments"), name);
    return !is_file(chosen) && is_file(own) ? own : chosen;
}
