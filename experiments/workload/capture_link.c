/* Preloaded into every process of a user's build. When a compiler is called to link a shared library or
 * the program named by LINKLAB_PROGRAM, it writes the call to a file in the folder LINKLAB_CAPTURE:
 *
 *   FOLDER \0 OUTPUT \0 NAME=VALUE \0 ... \0 \0 COMPILER \0 ARGUMENT \0 ...
 *
 * The objects and response files are copied, since nvcc, make and ninja delete some after the link. */
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Also x86_64-conda-linux-gnu-c++ and gcc-12. nvcc, mpicc and ccache all end by calling one of these. */
static bool is_compiler(const char *path) {
    static const char *const names[] = {"cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran"};
    const char *name = base_name(path);
    size_t end = strlen(name);
    while (end > 0 && strchr("0123456789.-", name[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && name[start - 1] != '-')
        start--;
    for (size_t i = 0; i < COUNT(names); i++)
        if (strlen(names[i]) == end - start && strncmp(name + start, names[i], end - start) == 0)
            return true;
    return false;
}

static bool has_argument(char **argv, const char *wanted) {
    while (*argv && strcmp(*argv, wanted) != 0)
        argv++;
    return *argv != NULL;
}

static bool stops_before_link(char **argv) {
    static const char *const options[] = {"-c", "-S", "-E", "-M", "-MM", "-r", "-cc1", "-fsyntax-only"};
    for (size_t i = 0; i < COUNT(options); i++)
        if (has_argument(argv, options[i]))
            return true;
    return false;
}

static const char *output_of(char **argv) {
    const char *output = "a.out";
    for (argv++; *argv; argv++)
        if (strncmp(*argv, "-o", 2) == 0 && ((*argv)[2] || argv[1]))
            output = (*argv)[2] ? *argv + 2 : *++argv;
    return output;
}

static unsigned long hash(unsigned long value, const char *text) {
    for (; *text; text++)
        value = value * 131 + (unsigned char)*text;
    return value;
}

static bool copy_file(const char *from, const char *to) {
    const int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    const int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t sent = 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, INT_MAX);
    close(source);
    return close(target) == 0 && sent == 0;
}

static void put_field(FILE *record, const char *start, const char *rest) {
    fprintf(record, "%s%s%c", start, rest, '\0');
}

static void put_argument(FILE *record, const char *argument, const char *stem, int position) {
    const char *ending = strrchr(argument, '.');
    const bool is_list = *argument == '@';
    const bool is_object = *argument != '-' && ending && strcmp(ending, ".o") == 0;
    char copy[PATH_MAX + 32];
    snprintf(copy, sizeof copy, "%s-%d.%s", stem, position, is_list ? "rsp" : "o");
    if ((is_list || is_object) && copy_file(is_list ? argument + 1 : argument, copy))
        put_field(record, is_list ? "@" : "", copy);
    else
        put_field(record, "", argument);
}

static void put_settings(FILE *record) {
    static const char *const starts[] = {
        "PATH=",  "LIBRARY_PATH=",   "LD_LIBRARY_PATH=",    "LD_RUN_PATH=",
        "CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", "COMPILER_PATH="};
    for (char **setting = environ; *setting; setting++)
        for (size_t i = 0; i < COUNT(starts); i++)
            if (strncmp(*setting, starts[i], strlen(starts[i])) == 0)
                put_field(record, "", *setting);
    put_field(record, "", "");
}

/* glibc passes main's arguments to constructors too. */
__attribute__((constructor)) static void capture(int argc, char **argv) {
    const char *records = getenv("LINKLAB_CAPTURE");
    const char *program = getenv("LINKLAB_PROGRAM");
    if (!records || !program || argc < 2 || !is_compiler(argv[0]) || stops_before_link(argv))
        return;
    const char *output = output_of(argv);
    const bool is_wanted = strcmp(base_name(output), program) == 0 || strstr(base_name(output), ".so");
    /* "cc --version" has no output either. */
    const bool only_asks = argc == 2 && *argv[1] == '-';
    char folder[PATH_MAX];
    if (!is_wanted || only_asks || !getcwd(folder, sizeof folder))
        return;
    char stem[PATH_MAX];
    char path[PATH_MAX + 32];
    snprintf(stem, sizeof stem, "%s/%016lx", records, hash(hash(0, folder), output));
    snprintf(path, sizeof path, "%s.link", stem);
    FILE *record = fopen(path, "we");
    if (!record)
        return;
    put_field(record, "", folder);
    put_field(record, "", output);
    put_settings(record);
    for (int i = 0; i < argc; i++) {
        if (strcmp(argv[i], "-o") == 0)
            i++;
        else if (argv[i] + 2 != output)
            put_argument(record, argv[i], stem, i);
    }
    if (fclose(record) != 0)
        unlink(path);
}
