#include "cli/cli.h"

#include "base/privacy.h"
#include "elf/contents.h"
#include "report/wording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOLS_SHOWN = 4 };

static const Option options[] = {{"symbols", NULL, "name every CUDA symbol, not only the first few"}, {0}};

static bool has_trace_of(const Contents *contents, const Library *library) {
    Words files = WORDS(or_else(contents->dynamic.soname, ""));
    words_extend(&files, contents->dynamic.needed);
    EACH (file, files)
        if (library_of_file(*file) == library)
            return true;
    return ((contents->carries | contents->mentions) & library->bit) ||
           contents->needed[library->position].count || contents->provided[library->position].count;
}

static void add_linkage(Document *document, const Contents *contents) {
    Table table = {0};
    PUSH(table, WORDS("library", "how it is linked", "symbols needed", "provided"));
    const Libraries libraries = cuda_libraries();
    EACH (library, libraries)
        if (library->is_required || has_trace_of(contents, library))
            PUSH(table, WORDS(library->stem, linkage_of(contents, library),
                              format("%zu", contents->needed[library->position].count),
                              format("%zu", contents->provided[library->position].count)));
    add_table(document, table);
}

static void add_symbols(Words *facts, const char *verb, const Words *lists, bool every) {
    const Libraries libraries = cuda_libraries();
    EACH (library, libraries) {
        const Words names = sorted_words(lists[library->position]);
        const size_t shown = every || names.count < SYMBOLS_SHOWN ? names.count : SYMBOLS_SHOWN;
        if (shown)
            PUSH(*facts, format("%s symbols %s: %s%s", library->stem, verb,
                                join(words_from(names.at, shown), " "), shown < names.count ? " ..." : ""));
    }
}

static void add_facts(Document *document, const Contents *contents, bool every_symbol) {
    const Dynamic *dynamic = &contents->dynamic;
    Words facts = {0};
    if (dynamic->soname)
        PUSH(facts, format("soname: %s", dynamic->soname));
    if (dynamic->needed.count)
        PUSH(facts, format("depends on: %s", join(dynamic->needed, " ")));
    if (dynamic->runpath)
        PUSH(facts, format("RUNPATH: %s (for its own dependencies only, after LD_LIBRARY_PATH)",
                           scrubbed(dynamic->runpath)));
    else if (dynamic->rpath)
        PUSH(facts, format("RPATH: %s (inherited, and before LD_LIBRARY_PATH)", scrubbed(dynamic->rpath)));
    else if (contents->is_linked)
        PUSH(facts, "search path: none of its own");
    add_symbols(&facts, "needed", contents->needed, every_symbol);
    add_symbols(&facts, "provided", contents->provided, every_symbol);
    add_list(document, facts);
}

static void add_bytes(Document *document, const Contents *contents) {
    static const char *const names[BYTES_COUNT + 1] = {
        "GPU code",          "host code",          "constants", "writable data", "symbols and relocations",
        "debug information", "headers and padding"};
    Table table = {0};
    PUSH(table, WORDS("where the bytes go", "size", "share"));
    double rest = (double)contents->size;
    for (ByteKind kind = 0; kind <= BYTES_COUNT; kind++) {
        const double bytes = kind < BYTES_COUNT ? (double)contents->bytes[kind] : rest;
        rest -= bytes;
        if (bytes > 0)
            PUSH(table, WORDS(names[kind], bytes_text(bytes),
                              format("%.1f %%", 100 * bytes / (double)contents->size)));
    }
    add_table(document, table);
}

static int by_name(const void *a, const void *b) {
    return strverscmp(((const Architecture *)a)->name, ((const Architecture *)b)->name);
}

static void add_architectures(Document *document, const Contents *contents) {
    Table table = {0};
    PUSH(table, WORDS("GPU architecture", "images", "size"));
    if (contents->architectures.count)
        qsort(contents->architectures.at, contents->architectures.count, sizeof(Architecture), by_name);
    else if (!contents->gpu_code_damaged)
        add_text(document, BLOCK_PARAGRAPH, "It holds no GPU code containers.");
    EACH (architecture, contents->architectures)
        PUSH(table, WORDS(architecture->name, format("%" PRIu64, architecture->images),
                          bytes_text((double)architecture->bytes)));
    add_table(document, table);
    if (contents->gpu_code_damaged)
        add_text(document, BLOCK_WARNING,
                 "A GPU code container is damaged or of an unknown format, so the list of architectures is "
                 "incomplete.");
}

static int inspect(const Arguments *arguments) {
    Words files = arguments->operands;
    words_extend(&files, arguments->command);
    if (!files.count)
        fail("usage: linklab inspect FILE...");
    int status = 0;
    EACH (file, files) {
        SCRATCH_SCOPE;
        const Contents contents = read_contents(*file);
        if (contents.problem) {
            say("%s: %s", *file, contents.problem);
            status = EXIT_TROUBLE;
            continue;
        }
        Document document = {0};
        add_text(&document, BLOCK_HEADING,
                 format("%s: %s, %s%s", scrubbed(*file), contents.kind, bytes_text((double)contents.size),
                        contents.members
                            ? format(", %zu member%s", contents.members, plural(contents.members))
                            : ""));
        add_linkage(&document, &contents);
        add_facts(&document, &contents, option_text(arguments, "symbols"));
        add_bytes(&document, &contents);
        add_architectures(&document, &contents);
        printf("%s%s", file == files.at ? "" : "\n", terminal_text(&document));
    }
    return status;
}

const Command inspect_command = {"inspect",
                                 "FILE... [--symbols]",
                                 "Read executables, libraries and archives without running them.",
                                 options,
                                 inspect,
                                 .supervised = false};
