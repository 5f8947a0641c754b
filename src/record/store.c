#include "record/run.h"

#include "base/bounds.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t byte_order_mark(const char *bytes, size_t length) {
    return length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static const char *parse_line(Run *run, const char *line, size_t length, bool last, bool *cut_off) {
    if (length > MAX_RECORD_BYTES)
        return "a record may hold at most 1 MiB";
    if (length == 0 || (length == 1 && *line == '\r'))
        return NULL;
    json_error_t error;
    json_auto_t *record = json_loadb(line, length, 0, &error);
    *cut_off = !record && last;
    if (!record)
        return last ? NULL : format("damaged record (%s)", error.text);
    return run_absorb(run, record);
}

const char *run_parse_records(Run *run, const char *bytes, size_t length, size_t *whole_bytes) {
    size_t at = byte_order_mark(bytes, length);
    for (size_t number = 1; at < length; number++) {
        const char *newline = memchr(bytes + at, '\n', length - at);
        const size_t line_length = newline ? (size_t)(newline - bytes) - at : length - at;
        bool cut_off = false;
        const char *problem = parse_line(run, bytes + at, line_length, !newline, &cut_off);
        if (problem)
            return format("%zu: %s", number, problem);
        if (cut_off) {
            run->complete = false;
            break;
        }
        at += line_length + (newline != NULL);
    }
    *whole_bytes = at;
    return NULL;
}

const char *run_check_header(const json_t *header) {
    const json_t *version = json_object_get(header, "format");
    if (!json_is_integer(version) || json_integer_value(version) < 1)
        return "it has no format version, so it is not a linklab run";
    if (json_integer_value(version) > RUN_FORMAT)
        return format("it has format %" JSON_INTEGER_FORMAT
                      ", and this linklab reads up to %d; use a newer linklab",
                      json_integer_value(version), RUN_FORMAT);
    if (!json_is_object(json_object_get(header, "machine")) ||
        !json_is_array(json_object_get(header, "toolkits")))
        return "it is damaged: 'machine' or 'toolkits' is missing";
    if (json_array_size(json_object_get(header, "toolkits")) > MAX_TOOLKITS)
        return format("a run may hold at most %d toolkits", MAX_TOOLKITS);
    return NULL;
}

static json_t *read_header(const char *folder) {
    const char *path = path_join(folder, "run.json");
    const Text text = read_file(path, MAX_RECORD_BYTES);
    if (!text.at)
        fail("%s is not a run folder: cannot read %s: %s", folder, path, strerror(errno));
    const size_t skipped = byte_order_mark(text.at, text.count);
    json_error_t error;
    json_t *header = json_loadb(text.at + skipped, text.count - skipped, 0, &error);
    if (!header)
        fail("%s:%d: damaged (%s)", path, error.line, error.text);
    const char *problem = run_check_header(header);
    if (problem)
        fail("%s: %s", path, problem);
    return header;
}

static int open_samples(const char *folder, int flags) {
    const char *path = path_join(folder, "samples.jsonl");
    const int file = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file < 0)
        fail("cannot open %s: %s", path, strerror(errno));
    if ((flags & O_APPEND) && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail("another linklab is writing %s", path);
    return file;
}

static Run *load(const char *folder, int flags, size_t *whole_bytes) {
    Run *run = run_new(read_header(folder));
    run->folder = folder;
    run->file = open_samples(folder, flags);
    const char *path = path_join(folder, "samples.jsonl");
    const size_t length = (size_t)file_size(path);
    if (length >> 20 >= MAX_RUN_MIB)
        fail("%s: a run may hold at most %d MiB of records", path, MAX_RUN_MIB);
    if (!length)
        return run;
    char *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, run->file, 0);
    if (bytes == MAP_FAILED)
        fail("cannot read %s: %s", path, strerror(errno));
    const char *problem = run_parse_records(run, bytes, length, whole_bytes);
    if (problem)
        fail("%s:%s", path, problem);
    munmap(bytes, length);
    return run;
}

Run *run_open(const char *folder) {
    size_t whole_bytes = 0;
    Run *run = load(folder, O_RDONLY, &whole_bytes);
    close(run->file);
    run->file = -1;
    return run;
}

Run *run_reopen(const char *folder) {
    size_t whole_bytes = 0;
    Run *run = load(folder, O_RDWR | O_APPEND, &whole_bytes);
    char last = '\n';
    if (ftruncate(run->file, (off_t)whole_bytes) != 0 ||
        (whole_bytes && pread(run->file, &last, 1, (off_t)whole_bytes - 1) != 1) ||
        (last != '\n' && write(run->file, "\n", 1) != 1))
        fail("cannot write %s/samples.jsonl: %s", folder, strerror(errno));
    return run;
}

static const char *json_line(const json_t *value, size_t flags) {
    char *text = json_dumps(value, flags | JSON_REAL_PRECISION(7));
    if (!text)
        fail("out of memory");
    const char *line = format("%s\n", text);
    free(text);
    return line;
}

Run *run_create(const char *folder, json_t *header) {
    Run *run = run_new(header);
    if (!folder)
        return run;
    make_folders(folder);
    const Words present = find_paths(folder, "*");
    EACH (path, present)
        if (!starts_with(base_name(*path), "run.json") && !equal(base_name(*path), "samples.jsonl"))
            fail("%s is not empty, and a run never overwrites anything; name another folder with --out",
                 folder);
    run->folder = folder;
    run->file = open_samples(folder, O_WRONLY | O_APPEND | O_CREAT);
    if (is_file(path_join(folder, "run.json")) || lseek(run->file, 0, SEEK_END) != 0)
        fail("%s already holds a run; name another folder with --out", folder);
    write_file(path_join(folder, "run.json"), json_line(header, JSON_INDENT(2)));
    return run;
}

/* Returns the record as a reader will see it, so that live and later verdicts agree to the digit. */
static json_t *store(const Run *run, const json_t *record) {
    SCRATCH_SCOPE;
    const char *line = json_line(record, JSON_COMPACT);
    const off_t start = run->file < 0 ? 0 : lseek(run->file, 0, SEEK_END);
    for (const char *rest = line; run->file >= 0 && *rest;) {
        const ssize_t written = write(run->file, rest, strlen(rest));
        if (written < 0) {
            const char *cause = strerror(errno);
            const bool tidy = ftruncate(run->file, start) == 0;
            fail("cannot write %s/samples.jsonl: %s. Every %s record is kept; finish with: linklab run "
                 "--resume %s",
                 run->folder, cause, tidy ? "finished" : "whole", shell_word(run->folder));
        }
        rest += written;
    }
    return json_loads(line, 0, NULL);
}

void run_append(Run *run, json_t *record) {
    if (record_is(record, "sample") ||
        !run_record(run, get_text(record, "type"), record_id(record), get_text(record, "metric"))) {
        json_auto_t *stored = store(run, record);
        const char *problem = run_absorb(run, stored);
        if (problem)
            fail("cannot record a result: %s", problem);
    }
    json_decref(record);
}
