/* Hiding files from any program, without the loader's help. */
#pragma once

#include "base/text.h"

/* Removes the files from this process's view, in a new mount namespace. NULL, or why it cannot. */
const char *hide_by_mount(Words paths);
