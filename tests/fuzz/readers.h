#pragma once

#include <stddef.h>
#include <stdint.h>

/* Gives the bytes to every reader of untrusted input. Whatever they are, it must return. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
