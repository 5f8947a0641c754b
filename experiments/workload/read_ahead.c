/* Reads the executable into the page cache on a thread, ahead of its page faults. Add this file
 * to the link. On a warm cache it finds nothing to do. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static void *read_executable(void *unused) {
    enum { STEP = 128 << 10 }; /* the kernel may cut a larger request short */
    const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    for (off_t at = 0, size = lseek(file, 0, SEEK_END); at < size; at += STEP)
        posix_fadvise(file, at, STEP, POSIX_FADV_WILLNEED);
    close(file);
    return unused;
}

__attribute__((constructor(101))) static void start_reading(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, read_executable, NULL) == 0)
        pthread_detach(thread);
}
