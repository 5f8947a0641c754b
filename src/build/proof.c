#include "build/proof.h"

#include "base/files.h"
#include "build/line.h"
#include "elf/object.h"
#include "launch/launch.h"

#include <gnu/libc-version.h>
#include <string.h>

enum { TRIAL_TIMEOUT_S = 60 };

#define IGNORED_PACKING "this linker ignores -z pack-relative-relocs; it takes GNU ld 2.38 or lld 15"

static bool asks_for_packing(const Linkage *linkage) {
    return strstr(join(linkage->link, " "), "pack-relative-relocs") != NULL;
}

/* A small program is linked with the flag, read and run. */
const char *packing_problem(const Linkage *linkage) {
    if (!asks_for_packing(linkage))
        return NULL;
    Words flags = WORDS("-pie", "-Wl,-z,pack-relative-relocs", "-ldl");
    EACH (word, linkage->link)
        if (starts_with(*word, "-fuse-ld=") || starts_with(*word, "-B"))
            PUSH(flags, *word);
    const Product trial = build_own("packed", "open_library.c", flags);
    if (trial.tool_missing)
        return trial.problem;
    if (trial.problem)
        return format("this linker cannot pack relocations: %s", trial.problem);
    if (!read_dynamic(trial.path).has_packed_relocations)
        return IGNORED_PACKING;
    const Outcome outcome =
        launch(&(Launch){.argv = WORDS(trial.path, "libc.so.6"), .timeout_s = TRIAL_TIMEOUT_S});
    if (outcome_ok(&outcome))
        return NULL;
    return format("glibc %s cannot load packed relocations, which take 2.36: %s", gnu_get_libc_version(),
                  outcome_text(&outcome, true));
}

static LibrarySet libraries_needed(const Dynamic *dynamic) {
    LibrarySet needed = 0;
    EACH (soname, dynamic->needed)
        if (library_of_file(*soname))
            needed |= library_of_file(*soname)->bit;
    return needed;
}

/* The module's calls that the file leaves for the loader to bind, other than to a static copy in one of
 * the project's own libraries. */
static LibrarySet libraries_imported(const char *path, const Program *program, const Module *module) {
    const Words symbols = read_undefined(path, SHT_DYNSYM);
    Words imported = {0};
    EACH (symbol, symbols)
        if (words_have(module->calls, *symbol))
            PUSH(imported, *symbol);
    EACH (library, program->new_libraries)
        imported = without_exports(imported, *library);
    return libraries_called(imported);
}

static const char *wrong_library(const char *path, const Dynamic *dynamic, const Program *program,
                                 const Module *module) {
    const LibrarySet called = libraries_called(module->calls);
    const LibrarySet used = libraries_used(called, module->toolkit);
    const LibrarySet needed = libraries_needed(dynamic);
    const LibrarySet imported = libraries_imported(path, program, module);
    const Libraries libraries = cuda_libraries();
    EACH (library, libraries) {
        const LinkMode mode =
            used & library->bit ? linkage_mode_of(program->linkage, library) : MODE_UNSTATED;
        if (mode == MODE_SHARED && (called & ~needed & library->bit))
            return format("%s should be shared, but the binary does not depend on it", library->stem);
        if (mode == MODE_STATIC && ((needed | imported) & library->bit))
            return format("%s should be static, but the binary takes it from a shared library",
                          library->stem);
        if (mode == MODE_DLOPEN && ((needed | imported) & library->bit))
            return format("%s should be opened at its first use, but the binary needs it to start",
                          library->stem);
    }
    return NULL;
}

Product proven(Product product, const Program *program, const Module *module) {
    const Linkage *linkage = program->linkage;
    const Dynamic dynamic = read_dynamic(product.path);
    if (dynamic.problem)
        return (Product){.problem = format("what was linked is %s", dynamic.problem)};
    if (asks_for_packing(linkage) && dynamic.is_pie && !dynamic.has_packed_relocations)
        return impossible_product(IGNORED_PACKING);
    if (words_have(linkage->link, "-no-pie") && dynamic.is_pie)
        return (Product){.problem =
                             "it should be at a fixed address, but the binary is position-independent"};
    const char *wrong = wrong_library(product.path, &dynamic, program, module);
    return wrong ? (Product){.problem = wrong} : product;
}

/* The mapped file that made the loader bring the library in, or NULL if it was opened by name. */
static const char *dependant_of(const Library *library, Words mapped) {
    EACH (path, mapped) {
        const Dynamic dynamic = is_shared_name(*path) ? read_dynamic(*path) : (Dynamic){0};
        if (!library_of_file(*path) && (libraries_needed(&dynamic) & library->bit))
            return *path;
    }
    return NULL;
}

static const char *unwanted_library(const Program *program, const Library *library, Words mapped) {
    if (linkage_mode_of(program->linkage, library) != MODE_STATIC)
        return NULL;
    const char *dependant = dependant_of(library, mapped);
    if (dependant)
        return format("%s should be static, but %s loads the shared one", library->stem, dependant);
    /* A library that the program never linked, and opens by name, is its own affair. */
    if (libraries_used(program->called, program->toolkit) & library->bit)
        return format("%s should be static, but the shared one was loaded too", library->stem);
    return NULL;
}

const char *linkage_violation(const Program *program, Words mapped) {
    EACH (path, mapped) {
        EACH (original, program->old_libraries)
            if (same_file(*path, *original))
                return format("it mapped the project's own %s, not the one linked for it", *path);
        const Library *library = library_of_file(*path);
        if (!library || library->kind != LIBRARY_SWITCHED)
            continue;
        const char *own = toolkit_library(program->toolkit, library->name);
        if ((own || library->is_required) && !same_file(*path, own))
            return format("it mapped %s, which is not toolkit %s's", *path, program->toolkit->name);
        const char *unwanted = unwanted_library(program, library, mapped);
        if (unwanted)
            return unwanted;
    }
    return NULL;
}
