#include "cli/workload.h"

#include "base/files.h"
#include "elf/object.h"

#include <string.h>

static Words flags_of(const Arguments *arguments, const char *name) {
    Words flags = {0};
    if (!split_command(join(option_values(arguments, name), " "), &flags))
        fail("a quote in --%s is not closed", name);
    return flags;
}

static bool is_workload_file(const char *name) {
    const Words endings = WORDS(".c", ".cu", ".cc", ".cpp", ".cxx", ".o", ".a");
    EACH (ending, endings)
        if (ends_with(name, *ending))
            return true;
    return false;
}

static const char *checked_file(const char *file) {
    if (!is_workload_file(file))
        fail("%s: a workload is made of .c, .cu, .cc, .cpp, .cxx, .o and .a files", file);
    if (!is_file(file))
        fail("%s: there is no such file", file);
    ELF_FILE object = elf_file_open(file);
    if (object.problem && (ends_with(file, ".o") || ends_with(file, ".a")))
        fail("%s: %s", file, object.problem);
    return absolute_path(file);
}

Workload option_workload(const Arguments *arguments, Words *experiments) {
    const Words named = option_values(arguments, "workload"), link_flags = flags_of(arguments, "ldflags");
    Workload workload = named.count ? workload_of_user() : workload_own();
    workload.compile_flags = flags_of(arguments, "cflags");
    workload.arguments = arguments->command;
    EACH (file, named)
        PUSH(workload.files, checked_file(*file));
    EACH (operand, arguments->operands)
        if (named.count && strpbrk(*operand, "./"))
            PUSH(workload.files, checked_file(*operand));
        else
            PUSH(*experiments, *operand);
    EACH (flag, link_flags)
        if (starts_with(*flag, "-lcublas") || starts_with(*flag, "-lcudart"))
            say("%s is left out of --ldflags: each linkage brings its own", *flag);
        else
            PUSH(workload.link_flags, *flag);
    if (!named.count && (workload.compile_flags.count || link_flags.count || workload.arguments.count))
        fail("--cflags, --ldflags and arguments after -- go with --workload");
    return workload;
}
