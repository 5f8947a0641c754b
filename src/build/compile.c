#include "build/compile.h"

#include "base/experiments.h"
#include "base/files.h"
#include "build/nvcc.h"

#include <stdlib.h>
#include <string.h>

Words compiler(void) {
    return split(or_else(trimmed(or_else(getenv("CC"), "")), "cc"), " \t");
}

Product build_own(const char *product, const char *name, Words flags) {
    const char *source = experiments_file(strchr(name, '/') ? name : path_join("workload", name));
    Job job = {.name = product,
               .tool = compiler(),
               .arguments = WORDS("-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIE", "-H", "-iquote",
                                  path_join(experiments_folder(), "workload"), source),
               .inputs = WORDS(source)};
    words_extend(&job.arguments, flags);
    return cache_make(&job);
}

Product compile_own(const char *name, Words flags) {
    Words all = WORDS("-c");
    words_extend(&all, flags);
    return build_own(format("%s.o", base_name(name)), name, all);
}

Product build_library_opener(void) {
    return build_own("open-library", "open_library.c", WORDS("-ldl"));
}

Product compile_users(const char *file, const Workload *workload, const Toolkit *toolkit, int capability) {
    if (ends_with(file, ".o") || ends_with(file, ".a"))
        return (Product){.path = file};
    const bool is_cuda = ends_with(file, ".cu");
    const bool has_flags = workload->compile_flags.count || workload->nvcc_flags.count;
    Job job = {.name = format("%s.o", base_name(file)),
               .tool = compiler(),
               .arguments = WORDS("-O2", "-c", file),
               .inputs = WORDS(file),
               .folder = has_flags ? real_path(".") : NULL,
               .has_unknown_inputs = true};
    words_extend(&job.arguments, is_cuda ? WORDS("-Xcompiler", "-fPIE,-H") : WORDS("-fPIE", "-H"));
    const Words includes = toolkit_includes(toolkit);
    EACH (include, includes)
        PUSH(job.arguments, format("-I%s", *include));
    words_extend(&job.arguments, workload->compile_flags);
    if (!is_cuda)
        return cache_make(&job);
    words_extend(&job.arguments, workload->nvcc_flags);
    return nvcc_make(job, toolkit, capability);
}
