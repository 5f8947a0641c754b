/* A linkage as lines for a CMakeLists.txt. */
#pragma once

#include "build/program.h"

/* For a target named app. None for a linkage that takes more than options: sources, or pruning. */
Words program_cmake_lines(const Program *program);
