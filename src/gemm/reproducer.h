/* A stand-alone C program that shows one wrong product, with nothing of linklab in it. */
#pragma once

#include "gemm/case.h"

/* `folder` holds pattern.h and reproducer.c.in. `reply` is the check's, wrong or failed. */
const char *reproducer_source(const char *folder, const GemmCase *product, const Reply *reply);
