#include "build/shim.h"

#include "build/compile.h"
#include "build/linkage.h"
#include "elf/object.h"

const char *shim_sonames(LibrarySet opened, const Toolkit *toolkit) {
    const Libraries libraries = cuda_libraries();
    Words sonames = {0};
    Words brought = {0};
    EACH (library, libraries) {
        if (!(opened & library->bit))
            continue;
        const char *file = toolkit_library(toolkit, library->name);
        const Dynamic dynamic = file ? read_dynamic(file) : (Dynamic){0};
        PUSH(sonames, or_else(dynamic.soname, format("%s.so", library->stem)));
        words_extend(&brought, dynamic.needed);
    }
    /* dlsym on a library also searches those that it brings in. */
    Words literals = {0};
    EACH (soname, sonames)
        if (!words_have(brought, *soname))
            PUSH(literals, format("\"%s\"", *soname));
    return literals.count ? join(literals, ",") : "NULL";
}

Product compile_shim(const Module *module, LibrarySet opened) {
    const Words calls = sorted_words(module->calls);
    Words entries = {0};
    EACH (call, calls)
        if (library_of_symbol(*call)->bit & opened)
            PUSH(entries, format("FORWARD(%s)", *call));
    Words flags = WORDS(format("-DCUBLAS_SONAME=%s", shim_sonames(opened, module->toolkit)),
                        format("-DCUBLAS_ENTRIES=%s", join(entries, " ")));
    /* Or the program's shim would take its place. */
    if (module->step.is_library)
        words_extend(&flags, WORDS("-fPIC", "-fvisibility=hidden"));
    return compile_own(DLOPEN_SHIM, flags);
}
