#include "cli/workload.h"

#include "base/files.h"
#include "elf/object.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static void refuse_options(const Arguments *arguments, Words names, const char *reason) {
    EACH (name, names)
        if (option_text(arguments, *name))
            fail("--%s %s", *name, reason);
}

static Workload project_workload(const Arguments *arguments) {
    const char *command = trimmed(or_else(option_text(arguments, "build"), ""));
    const char *program = or_else(option_text(arguments, "program"), NULL);
    if (!*command || !program)
        fail("--build COMMAND and --program PATH go together");
    refuse_options(arguments, WORDS("workload", "cflags", "nvccflags", "ldflags"),
                   "does not go with --build: your build chooses the files and the flags");
    Workload workload = workload_of_user();
    workload.build_command = command;
    workload.files = WORDS(absolute_path(program));
    return workload;
}

static Workload source_workload(const Arguments *arguments) {
    Workload workload = workload_of_user();
    workload.compile_flags = flags_of(arguments, "cflags");
    workload.nvcc_flags = flags_of(arguments, "nvccflags");
    workload.link_flags = flags_of(arguments, "ldflags");
    const Words named = option_values(arguments, "workload");
    EACH (file, named)
        PUSH(workload.files, checked_file(*file));
    return workload;
}

/* What a shell makes of <(COMMAND). The standard streams are set up anew for each launch. */
static bool names_inherited_pipe(const char *argument) {
    const Words folders = WORDS("/dev/fd/", "/proc/self/fd/");
    EACH (folder, folders) {
        const char *path = strstr(argument, *folder);
        const long descriptor = path ? strtol(path + strlen(*folder), NULL, 10) : 0;
        struct stat status;
        if (descriptor > STDERR_FILENO && stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
            return true;
    }
    return false;
}

Workload option_workload(const Arguments *arguments, Words *experiments) {
    const bool has_sources = option_text(arguments, "workload") != NULL;
    Workload workload = workload_own();
    if (option_text(arguments, "build") || option_text(arguments, "program"))
        workload = project_workload(arguments);
    else if (has_sources)
        workload = source_workload(arguments);
    else if (arguments->command.count)
        fail("arguments after -- go with --workload or --build");
    else
        refuse_options(arguments, WORDS("cflags", "nvccflags", "ldflags"), "goes with --workload");
    workload.arguments = arguments->command;
    EACH (argument, workload.arguments)
        if (names_inherited_pipe(*argument))
            fail("%s is a pipe, which only the first of many launches could use; name a file instead",
                 *argument);
    EACH (operand, arguments->operands)
        if (has_sources && strpbrk(*operand, "./"))
            PUSH(workload.files, checked_file(*operand));
        else
            PUSH(*experiments, *operand);
    return workload;
}
