#include "build/cache.h"

#include "base/files.h"
#include "launch/environment.h"
#include "launch/launch.h"
#include "record/run.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { HASHED_BYTES = 256 << 10, BUILD_TIMEOUT_S = 1800 };

/* Small inputs count by content, large ones by size and change time. */
static uint64_t key_of(const Job *job) {
    uint64_t key = hash_text(job->name);
    EACH (argument, job->arguments)
        key = hash_bytes(key, *argument, strlen(*argument) + 1);
    EACH (input, job->inputs) {
        const Text contents = file_size(*input) <= HASHED_BYTES ? read_file(*input, HASHED_BYTES) : (Text){0};
        const char *stamp = or_else(file_stamp(*input), "");
        key = contents.at ? hash_bytes(key, contents.at, contents.count)
                          : hash_bytes(key, stamp, strlen(stamp));
    }
    return key;
}

static const char *tools_stamp(const Job *job) {
    Words parts = WORDS(join(job->tool, " "), gnu_get_libc_version());
    Words programs = WORDS("as", "ld");
    words_extend(&programs, job->tool);
    EACH (program, programs)
        PUSH(parts, or_else(file_stamp(find_program(*program)), ""));
    const Words variables =
        WORDS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
              "GCC_EXEC_PREFIX", "LD_RUN_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN");
    EACH (variable, variables)
        PUSH(parts, or_else(getenv(*variable), ""));
    return format("%016" PRIx64, hash_text(join(parts, "\n")));
}

static bool is_current(const Job *job, const char *path, json_t *receipt) {
    if (!equal(get_text(receipt, "product"), file_stamp(path)))
        return false;
    const bool has_tool = find_program(job->tool.at[0]);
    if (has_tool && !equal(get_text(receipt, "tools"), tools_stamp(job)))
        return false;
    const char *file;
    json_t *stamp;
    /* A node without the compiler lacks the compiler's own headers and libraries too. */
    json_object_foreach (json_object_get(receipt, "read"), file, stamp)
        if (!equal(json_string_value(stamp), file_stamp(file)) &&
            (has_tool || (is_file(file) && !starts_with(file, "/usr/") && !starts_with(file, "/lib"))))
            return false;
    return true;
}

/* The compiler's -H and the linker's --trace print each file that they read. */
static json_t *files_read(const Job *job, const char *output) {
    json_t *files = json_object();
    const Words lines = split(output, "\n");
    EACH (line, lines) {
        const size_t dots = strspn(*line, ".");
        const char *file = (*line)[dots] == ' ' ? *line + dots + 1 : *line;
        if (is_file(file) && !words_have(job->inputs, file))
            set_text(files, absolute_path(file), file_stamp(file));
    }
    return files;
}

static void commit(const char *partial, const char *path) {
    const int file = open(partial, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fsync(file) != 0 || close(file) != 0 || rename(partial, path) != 0)
        fail("cannot store %s: %s", path, strerror(errno));
}

/* The receipt is written last, and names the product's size and time: no receipt, no product. */
static Product make(const Job *job, const char *path, const char *receipt_path) {
    const char *partial = format("%s.partial", path);
    Words argv = {0};
    words_extend(&argv, job->tool);
    words_extend(&argv, job->arguments);
    words_extend(&argv, WORDS("-o", partial));
    const Outcome outcome =
        launch(&(Launch){.argv = argv,
                         .environment = environment_with(environment_inherited(), WORDS("LC_ALL=C")),
                         .timeout_s = BUILD_TIMEOUT_S});
    if (!outcome_ok(&outcome)) {
        unlink(partial);
        fail_if_disk_full(&outcome);
        if (outcome.start_error)
            return (Product){.problem =
                                 format("%s is not in the cache and there is no %s here; run linklab build "
                                        "on a node that has it and shares the cache",
                                        job->name, base_name(argv.at[0])),
                             .tool_missing = true};
        return (Product){.problem =
                             format("%s failed, %s", base_name(argv.at[0]), outcome_text(&outcome, true))};
    }
    commit(partial, path);
    const Product product = {.path = path, .milliseconds = (double)(outcome.end_ns - outcome.start_ns) / 1e6};
    json_auto_t *receipt =
        json_pack("{ss ss sf so}", "product", file_stamp(path), "tools", tools_stamp(job), "milliseconds",
                  product.milliseconds, "read", files_read(job, outcome.output));
    char *text = json_dumps(receipt, 0);
    write_file(receipt_path, text);
    free(text);
    return product;
}

Product cache_make(const Job *job) {
    const char *folder = format("%s/%016" PRIx64, cache_folder(), key_of(job));
    const char *path = path_join(folder, job->name), *receipt_path = path_join(folder, "receipt.json");
    make_folders(folder);
    const int lock = open(path_join(folder, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);
    json_auto_t *receipt = json_load_file(receipt_path, 0, NULL);
    const Product product =
        is_current(job, path, receipt)
            ? (Product){.path = path, .was_cached = true, .milliseconds = get_number(receipt, "milliseconds")}
            : make(job, path, receipt_path);
    close(lock);
    return product;
}
