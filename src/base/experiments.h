/* Where the manifests and the workloads' sources are. */
#pragma once

/* LINKLAB_EXPERIMENTS, or the folder that came with linklab. */
const char *experiments_folder(void);

/* `name` below experiments_folder(), or linklab's own file if a user's copy of the folder lacks it. */
const char *experiments_file(const char *name);
