/* The object that stands in for libraries at link time, and opens them at the first call. */
#pragma once

#include "base/libraries.h"
#include "build/module.h"

/* The sonames of `opened` as C strings with commas between: the value of the shim's CUBLAS_SONAME. */
const char *shim_sonames(LibrarySet opened, const Toolkit *toolkit);

/* It forwards exactly the module's calls into `opened`. */
Product compile_shim(const Module *module, LibrarySet opened);
