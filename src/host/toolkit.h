/* CUDA toolkits on this machine, in every layout. Only file names and headers are read. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *root, *layout;
    const char *version, *cublas_version;
    const char *name; /* the version, made unique within a run */
    Words folders;    /* where its libraries are */
} Toolkit;

typedef LIST(Toolkit) Toolkits;

/* CUDA_HOME, nvcc on PATH, then the usual places; those with static cuBLAS come first. */
Toolkits toolkits_found(void);

/* Each choice is a folder or a version. With none, the first toolkit found. */
Toolkits toolkits_chosen(Words choices);

/* The file that -lNAME means in this toolkit, or NULL. Wheels have no unversioned links. */
const char *toolkit_library(const Toolkit *toolkit, const char *name);
const char *toolkit_program(const Toolkit *toolkit, const char *name);
Words toolkit_includes(const Toolkit *toolkit);

/* What -l calls the shared files and archives of the libraries that switch with the linkage. */
Words toolkit_file_names(bool required_only);

/* The folders that hold those shared files. */
Words toolkit_run_path(const Toolkit *toolkit);
bool toolkit_is_complete(const Toolkit *toolkit);

/* Changes when a library that programs load or link from the toolkit is replaced. */
const char *toolkit_identity(const Toolkit *toolkit);

/* Whether the file is one that a program would ship: NVIDIA's, but not part of the driver. */
bool is_toolkit_file(const char *path);
