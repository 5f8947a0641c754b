/* NVIDIA's containers of GPU code, as found in the sections .nv_fatbin and __nv_relfatbin. */
#pragma once

#include "base/text.h"

typedef struct {
    char name[24]; /* sm_90a, compute_120, lto_80 */
    uint64_t images, bytes;
} Architecture;

typedef LIST(Architecture) Architectures;

/* Adds the images in `bytes` to the tally. False if a container is damaged. */
bool fatbin_tally(const char *bytes, size_t length, Architectures *tally);
