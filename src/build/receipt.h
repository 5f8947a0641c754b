/* What the cache knows of one finished job. On disk it is a text file with one "KEY VALUE" a line. */
#pragma once

#include "base/text.h"

/* A file as it was when a job read it; see build/fingerprint.h. */
typedef struct {
    const char *path, *change_stamp, *copy_stamp;
} FileRead;

typedef struct {
    const char *folder;        /* the name of the cache's folder that holds the product */
    const char *product_stamp; /* the product's size and time */
    const char *identity;
    const char *tools; /* a digest of the tools and of the variables that steer them */
    const char *maker; /* the process that ran the job */
    double milliseconds;
    LIST(FileRead) files;
} Receipt;

/* False if the file is absent, cut short or of another format. */
bool receipt_read(const char *path, Receipt *receipt);
void receipt_write(const char *path, const Receipt *receipt);
