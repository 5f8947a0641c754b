#include "launch/module/module.h"

#include "base/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* For what other processes append between the check of the size and the write. */
enum { SIZE_MARGIN = 1 << 16 };

static char *paths[MAX_ITEMS + 1];
static volatile LogHeader *headers[MAX_ITEMS];
static char process_id[48];

static volatile LogHeader *map_header(const char *path) {
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    flock(file, LOCK_SH | LOCK_NB);
    void *header = MAP_FAILED;
    if (lseek(file, 0, SEEK_END) >= (off_t)sizeof(LogHeader))
        header = mmap(NULL, sizeof(LogHeader), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return header == MAP_FAILED ? NULL : header;
}

/* A process that cannot reach a log stays silent, and is missed by whoever announced it. */
void log_open(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    snprintf(process_id, sizeof process_id, "%d.%ld", getpid(), time.tv_nsec); /* exec keeps the pid */
    read_list(LOGS_VARIABLE, paths);
    for (size_t i = 0; paths[i]; i++)
        headers[i] = map_header(paths[i]);
}

bool log_is_wanted(void) {
    return paths[0] != NULL;
}

/* A write past the program's own limit on file size would kill it with SIGXFSZ. */
static bool has_room(int file, size_t length) {
    const rlim_t end = (rlim_t)lseek(file, 0, SEEK_END) + length + SIZE_MARGIN;
    struct rlimit limit;
    return end <= (rlim_t)MAX_AUDIT_MIB << 20 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           end <= limit.rlim_cur;
}

/* Returns 0 or an errno. It opens the log each time: the program may close or reuse any descriptor. */
static int append(const char *path, const struct iovec fields[FIELD_COUNT], size_t length) {
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = EFBIG;
    if (has_room(file, length)) {
        errno = ENOSPC; /* what a short write means */
        error = writev(file, fields, FIELD_COUNT) == (ssize_t)length ? 0 : errno;
    }
    close(file);
    return error;
}

void report(EventKind event, const char *first, const char *second) {
    const char code[] = {(char)event, '\0'};
    const char *const texts[FIELD_COUNT] = {process_id, code, first, second};
    struct iovec fields[FIELD_COUNT];
    size_t length = 0;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        fields[i] = (struct iovec){(void *)texts[i], strlen(texts[i]) + 1};
        length += fields[i].iov_len;
    }
    for (size_t i = 0; paths[i]; i++) {
        if (!headers[i] || headers[i]->cut_error)
            continue;
        const int error = append(paths[i], fields, length);
        if (error)
            headers[i]->cut_error = error;
    }
}
