#include "experiment/user_input.h"

#include "base/files.h"
#include "build/fingerprint.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PIPED_MIB = 1024, PATIENCE_MS = 1000, CHUNK_BYTES = 1 << 16 };

static const UserInput no_input = {.identity = "none"};

/* Whoever opens this gets a reading position of its own. */
static const char *path_of(int descriptor) {
    return format("/proc/%d/fd/%d", (int)getpid(), descriptor);
}

static bool is_stream(void) {
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static UserInput read_stream(void) {
    const int copy = memfd_create("input", MFD_CLOEXEC);
    uint64_t digest = 0;
    size_t total = 0;
    char chunk[CHUNK_BYTES];
    ssize_t length;
    while ((length = read(STDIN_FILENO, chunk, sizeof chunk)) != 0) {
        if (length < 0 || write(copy, chunk, (size_t)length) != length)
            fail("cannot keep the standard input: %s", strerror(errno));
        total += (size_t)length;
        if (total > (size_t)MAX_PIPED_MIB << 20)
            fail("a pipe may bring at most %d MiB of input; save it, and give it with < FILE", MAX_PIPED_MIB);
    }
    /* In chunks of one size, wherever the pipe happened to cut them. */
    for (off_t at = 0; (length = pread(copy, chunk, sizeof chunk, at)) > 0; at += length)
        digest = hash_bytes(digest, chunk, (size_t)length);
    return total ? (UserInput){path_of(copy), digest_text(digest)} : no_input;
}

UserInput user_input_take(void) {
    const char *path = path_of(STDIN_FILENO);
    if (is_file(path))
        return file_size(path) > 0 ? (UserInput){path, copy_stamp(path)} : no_input;
    struct pollfd event = {.fd = STDIN_FILENO, .events = POLLIN};
    return is_stream() && poll(&event, 1, PATIENCE_MS) > 0 ? read_stream() : no_input;
}

void user_input_require_none_missed(UserInput input) {
    int waiting = 0;
    const bool was_taken = input.identity != NULL;
    if (was_taken && !input.file && is_stream() && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 &&
        waiting > 0)
        fail("the standard input came too late, so your program was run without it; save it, and give it "
             "with < FILE");
}
