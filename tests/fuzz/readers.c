/* The entry point for libFuzzer (make fuzz) and for the seeded mutations in unit/properties.c. */
#include "readers.h"

#include "base/manifest.h"
#include "elf/contents.h"
#include "launch/audit.h"
#include "launch/messages.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void release_run(Run *run) {
    EACH (cell, run->cells)
        json_decref((*cell)->series_index);
    json_decref(run->records);
    json_decref(run->record_index);
    json_decref(run->cell_index);
    json_decref(run->shared_gpu);
    json_decref(run->header);
}

/* The first line is run.json, and the rest samples.jsonl. */
static void read_run(const char *bytes, size_t size) {
    const char *newline = memchr(bytes, '\n', size);
    const size_t header_size = newline ? (size_t)(newline - bytes) : size;
    Run *run = run_new(json_loadb(bytes, header_size, 0, NULL));
    size_t whole = 0;
    if (!run_check_header(run->header) &&
        !run_parse_records(run, bytes + header_size, size - header_size, &whole)) {
        Results twice[] = {results_of(run), results_of(run)};
        const Rows changes = compare_runs(run, run, default_margins);
        for (Format chosen = 0; chosen < FORMAT_COUNT; chosen++) {
            if (chosen != FORMAT_HTML) /* that would start gnuplot */
                report_runs((ResultsList){.at = twice, .count = 1}, chosen);
            report_runs((ResultsList){.at = twice, .count = 2}, chosen);
            report_comparison(run, run, changes, chosen);
        }
    }
    release_run(run);
}

static void read_elf(const char *bytes, size_t size) {
    const int file = memfd_create("input", 0);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    const char *path = format("/proc/self/fd/%d", file);
    read_contents(path);
    read_version_needs(path);
    read_version_definitions(path);
    without_exports(read_undefined(path, SHT_DYNSYM), path);
    is_driver_stub(path);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCRATCH_SCOPE;
    const char *bytes = (const char *)data;
    const Text text = {.at = copy_text(bytes, size), .count = size};
    Manifest manifest = {0};
    if (!manifest_parse("input", text, &manifest))
        manifest_choose_size(&manifest, size % 2);
    json_decref(messages_parse(text.at).values);
    audit_parse(&(Audit){0}, text);
    fatbin_tally(bytes, size, &(Architectures){0});
    read_elf(bytes, size);
    read_run(bytes, size);
    return 0;
}
