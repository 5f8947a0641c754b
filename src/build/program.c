#include "build/program.h"

#include "base/files.h"
#include "base/parallel.h"
#include "build/shelf.h"
#include "elf/contents.h"
#include "host/machine.h"

#include <stdlib.h>
#include <string.h>

#define SHIM "dlopen_shim.c"

/* GNU ld peaks near this when it links static cuBLAS. */
static const double link_gigabytes = 2;

typedef struct {
    Programs programs;
    const Workload *workload;
    int capability;
} Build;

Words compiler(void) {
    return split(or_else(trimmed(or_else(getenv("CC"), "")), "cc"), " \t");
}

static const char *workload_file(const char *name) {
    return format("%s/%s%s", experiments_folder(), strchr(name, '/') ? "" : "workload/", name);
}

static Product compile_own(const char *name, Words defines) {
    Job job = {.name = format("%s.o", base_name(name)),
               .tool = compiler(),
               .arguments = WORDS("-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIE", "-H", "-iquote",
                                  workload_file(""), "-c", workload_file(name)),
               .inputs = WORDS(workload_file(name))};
    words_extend(&job.arguments, defines);
    return cache_make(&job);
}

Product build_library_opener(void) {
    const char *source = workload_file("open_library.c");
    return cache_make(&(Job){.name = "open-library",
                             .tool = compiler(),
                             .arguments = WORDS(source, "-ldl"),
                             .inputs = WORDS(source)});
}

static Product compile_users(const char *file, const Workload *workload, const Toolkit *toolkit) {
    if (ends_with(file, ".o") || ends_with(file, ".a"))
        return (Product){.path = file};
    Job job = {.name = format("%s.o", base_name(file)),
               .tool = compiler(),
               .arguments = WORDS("-O2", "-c", file),
               .inputs = WORDS(file),
               .folder = workload->compile_flags.count ? absolute_path(".") : NULL,
               .has_unknown_inputs = true};
    if (ends_with(file, ".cu")) {
        job.tool = WORDS(or_else(toolkit_program(toolkit, "nvcc"), path_join(toolkit->root, "bin/nvcc")));
        words_extend(&job.arguments, WORDS("-Xcompiler", "-fPIE,-H"));
    } else {
        words_extend(&job.arguments, WORDS("-fPIE", "-H"));
    }
    const Words includes = toolkit_includes(toolkit);
    EACH (include, includes)
        PUSH(job.arguments, format("-I%s", *include));
    words_extend(&job.arguments, workload->compile_flags);
    return cache_make(&job);
}

/* Keeps the object, or the reason why there is none. */
static bool take(Program *program, Product product, Words *paths) {
    if (product.problem) {
        program->product = product;
        program->unavailable = product.tool_missing;
    } else {
        PUSH(*paths, product.path);
    }
    return !product.problem;
}

static bool skip(Program *program, const char *reason) {
    program->product.problem = reason;
    program->unavailable = true;
    return false;
}

static void note_cublas_call(void *context, const Symbol *symbol) {
    if (!symbol->defined && (api_of(symbol->name) == API_CUBLAS || api_of(symbol->name) == API_CUBLAS_LT))
        words_add_once(context, format("FORWARD(%s)", symbol->name));
}

static const char *cublas_soname(const Toolkit *toolkit) {
    return or_else(read_dynamic(toolkit_library(toolkit, "cublas")).soname, "libcublas.so");
}

/* The dlopen shim forwards exactly the cuBLAS functions that the objects call. */
static Words shim_defines(const Program *program) {
    Words entries = {0};
    EACH (object, program->objects) {
        ELF_FILE file = elf_file_open(*object);
        object_symbols(file.elf, SHT_SYMTAB, note_cublas_call, &entries);
    }

    return WORDS(format("-DCUBLAS_SONAME=\"%s\"", cublas_soname(program->toolkit)),
                 format("-DCUBLAS_ENTRIES=%s", join(sorted_words(entries), " ")));
}

static bool compile_all(Program *program, const Workload *workload) {
    Words own = {0};
    words_extend(&own, workload->own_sources);
    EACH (file, workload->files)
        if (!take(program, compile_users(*file, workload, program->toolkit), &program->objects))
            return false;
    words_extend(&own, program->linkage->sources);
    EACH (name, own)
        if (!take(program, compile_own(*name, equal(*name, SHIM) ? shim_defines(program) : (Words){0}),
                  &program->objects))
            return false;
    return true;
}

/* nvprune drops sm_90a unless it is named, and cuBLAS also runs code built for earlier minors. */
static Words prune_options(const Toolkit *toolkit, int capability) {
    Words targets = WORDS(format("%d", capability / 10 * 10), format("%d", capability));
    if (capability == 89 || capability == 87)
        PUSH(targets, "86");
    if (capability >= 90)
        PUSH(targets, format("%da", capability));
    if (capability >= 100 && strverscmp(toolkit->version, "12.9") >= 0)
        words_extend(&targets, WORDS(format("%df", capability / 10 * 10), format("%df", capability)));
    Words options = {0};
    EACH (target, targets)
        words_add_once(&options, format("--generate-code=arch=compute_%s,code=sm_%s", *target, *target));
    return options;
}

static bool is_pruned(const Linkage *linkage, const char *word) {
    return linkage->pruned && starts_with(word, "-lcublas") && ends_with(word, "_static");
}

static bool prune(Program *program, const char *archive, int capability, Words *paths) {
    if (!capability)
        return skip(program, "pruning needs a GPU to prune for; on a node without one give --arch");
    Job job = {.name = base_name(archive),
               .tool = WORDS(or_else(toolkit_program(program->toolkit, "nvprune"), "nvprune")),
               .arguments = prune_options(program->toolkit, capability),
               .inputs = WORDS(archive)};
    PUSH(job.arguments, archive);
    return take(program, cache_make(&job), paths);
}

/* Each of the toolkit's libraries is named by its path, so no other toolkit's can be picked up. */
static bool resolve(Program *program, const char *word, int capability, Job *job) {
    const bool is_nvidias = starts_with(word, "-lcu") || starts_with(word, "-lnv");
    const char *library = is_nvidias ? toolkit_library(program->toolkit, word + 2) : NULL;
    if (!library &&
        (starts_with(word, "-lcublas") || starts_with(word, "-lcudart") || equal(word, "-lculibos")))
        return skip(
            program,
            format(
                "toolkit %s has no lib%s; name one that has with --toolkit, or fetch one with: make toolkits",
                program->toolkit->name, word + 2));
    if (!library) {
        PUSH(job->arguments, word);
        return true;
    }
    if (!is_pruned(program->linkage, word))
        PUSH(job->inputs, library);
    else if (!prune(program, library, capability, &job->inputs))
        return false;
    PUSH(job->arguments, job->inputs.at[job->inputs.count - 1]);
    return true;
}

static bool calls_cublas_lt(const Program *program) {
    EACH (object, program->objects)
        if (read_contents(*object).needed[API_CUBLAS_LT].count)
            return true;
    return false;
}

static void build_one(void *context, size_t index) {
    const Build *build = context;
    Program *program = &build->programs.at[index];
    if (!compile_all(program, build->workload))
        return;
    Job job = {.name = program->linkage->name, .tool = compiler()};
    words_extend(&job.arguments, program->objects);
    words_extend(&job.inputs, program->objects);
    Words line = {0};
    words_extend(&line, build->workload->link_flags);
    words_extend(&line, program->linkage->link);
    if (words_have(line, "-lcublas") && calls_cublas_lt(program))
        PUSH(line, "-lcublasLt");
    job.folder = build->workload->link_flags.count ? absolute_path(".") : NULL;
    job.has_unknown_inputs = build->workload->link_flags.count > 0;
    EACH (file, build->workload->files)
        job.has_unknown_inputs |= ends_with(*file, ".a");
    EACH (file, build->workload->files)
        if (!ends_with(*file, ".c"))
            words_add_once(&line, "-lstdc++");
    words_extend(&line, WORDS("-lm", "-ldl", "-lpthread", "-lrt", "-Wl,--wrap=main", "-Wl,--trace"));
    EACH (word, line)
        if (!resolve(program, *word, build->capability, &job))
            return;
    const Words folders = toolkit_run_path(program->toolkit);
    words_extend(&job.arguments, WORDS("-Xlinker", "-rpath-link", "-Xlinker", join(folders, ":")));
    program->product = cache_make(&job);
    program->unavailable = program->product.tool_missing;
}

void programs_build(Programs programs, const Workload *workload, int capability) {
    Build build = {programs, workload, capability};
    parallel_for(programs.count, machine_workers(link_gigabytes), build_one, NULL, &build);
    shelf_trim();
}

Words link_commands(const Linkage *linkage, const Toolkit *toolkit, int capability) {
    Words commands = {0}, line = WORDS("cc", "main.o");
    words_extend(&line, linkage->sources);
    EACH (word, linkage->link) {
        const char *pruned = format("lib%s.pruned.a", *word + 2);
        if (is_pruned(linkage, *word))
            PUSH(commands, format("nvprune %s \"$CUDA_LIB\"/lib%s.a -o %s",
                                  join(prune_options(toolkit, capability), " "), *word + 2, pruned));
        PUSH(line, is_pruned(linkage, *word) ? pruned : *word);
    }
    const char *shim = !words_have(linkage->sources, SHIM)
                           ? ""
                           : format(" -DCUBLAS_SONAME='\"%s\"' -DCUBLAS_ENTRIES=\"$(nm -u main.o | awk '/ "
                                    "cublas[A-Z]/ { printf \"FORWARD(%%s) \", $2 }')\"",
                                    cublas_soname(toolkit));
    PUSH(commands, format("%s%s -L\"$CUDA_LIB\" -o app", shell_line(line), shim));
    return commands;
}
