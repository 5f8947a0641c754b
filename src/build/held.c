#include "build/held.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

void hold_file(HeldFiles *held, const char *path) {
    EACH (file, *held)
        if (equal(file->path, path))
            return;
    HeldFile file = {.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (file.descriptor >= 0 && fstat(file.descriptor, &file.status) == 0)
        PUSH(*held, file);
}

void make_outdated(const char *path) {
    /* Not 0, which ninja takes for a missing file. */
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}};
    utimensat(AT_FDCWD, path, times, 0);
}

static bool copy_back(const HeldFile *file) {
    const char *partial = format("%s.%d.partial", file->path, (int)getpid());
    const int copy = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (copy < 0)
        return false;
    ssize_t sent = 1;
    while (sent > 0)
        sent = sendfile(copy, file->descriptor, NULL, INT_MAX);
    bool whole = sent == 0 && fchmod(copy, file->status.st_mode & ALLPERMS) == 0;
    whole &= close(copy) == 0;
    if (whole && rename(partial, file->path) == 0)
        return true;
    const int cause = errno;
    unlink(partial);
    errno = cause;
    return false;
}

void restore_files(HeldFiles held) {
    EACH (file, held) {
        struct stat now;
        const bool was_replaced = stat(file->path, &now) != 0 || now.st_ino != file->status.st_ino;
        const struct timespec times[] = {file->status.st_atim, file->status.st_mtim};
        if (was_replaced && !copy_back(file))
            say("cannot put %s back, so it stays as the build command left it: %s", file->path,
                strerror(errno));
        else
            utimensat(AT_FDCWD, file->path, times, 0);
        close(file->descriptor);
    }
}
