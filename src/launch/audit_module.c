/* The LD_AUDIT module, built on its own. It logs the loader's searches to the files in
 * LINKLAB_AUDIT_LOG and withholds the libraries in LINKLAB_HIDE (both one item a line). It defines
 * no symbol hooks, so calls into libraries cost what they always did. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ITEMS = 256 };

static char *logs[MAX_ITEMS + 1], *hidden[MAX_ITEMS + 1];
static char process_id[48], program[PATH_MAX];
static bool started;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static void read_list(const char *name, char **items) {
    char *rest = *variable(name) ? strdup(variable(name)) : NULL;
    for (size_t count = 0; rest && count < MAX_ITEMS; count++) {
        items[count] = rest;
        if ((rest = strchr(rest, '\n')))
            *rest++ = '\0';
    }
}

/* Opens the log for each event: the program may close or reuse any descriptor left open. */
static void report(const char *event, const char *first, const char *second) {
    const char *const texts[] = {process_id, event, first, second};
    struct iovec fields[4];
    for (size_t i = 0; i < 4; i++)
        fields[i] = (struct iovec){(void *)texts[i], strlen(texts[i]) + 1};
    for (char **log = logs; *log; log++) {
        const int file = open(*log, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (file < 0)
            continue;
        if (writev(file, fields, 4) < 0)
            perror("linklab: the loader's log is incomplete");
        close(file);
    }
}

/* The loader holds its lock during every hook, so one buffer serves. */
static const char *absolute(const char *path) {
    static char whole[2 * PATH_MAX];
    if (*path == '/' || *path == '$' || !getcwd(whole, PATH_MAX))
        return path;
    const size_t length = strlen(whole);
    snprintf(whole + length, sizeof whole - length, "/%s", path + (strncmp(path, "./", 2) == 0 ? 2 : 0));
    return whole;
}

/* A cookie that la_objopen leaves alone points at the object's link map. */
static const struct link_map *map_of(const uintptr_t *cookie) {
    return (const struct link_map *)*cookie; /* NOLINT(performance-no-int-to-ptr) */
}

static const char *name_of(const struct link_map *map) {
    return *map->l_name ? absolute(map->l_name) : program;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* "libcudart" and "libcudart.so.13" both name libcudart.so.13.0.96; "libcuda" does not. */
static bool names(const char *target, const char *path) {
    const char *name = last_part(path);
    if (strncmp(target, "lib", 3) != 0 && strncmp(name, "lib", 3) == 0)
        name += 3;
    const size_t length = strlen(target);
    return strncmp(name, target, length) == 0 &&
           (!name[length] ||
            strncmp(name + length, strstr(target, ".so") ? "." : ".so", strstr(target, ".so") ? 1 : 3) == 0);
}

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

static bool hides(const char *target, const char *path, const struct stat *status) {
    if (strchr(target, '/'))
        return is_same_file(target, status);
    char other[2 * PATH_MAX];
    if (names(target, path) || (realpath(path, other) && names(target, other)))
        return true;
    snprintf(other, sizeof other, "%.*s%s", (int)(last_part(path) - path), path, target);
    return is_same_file(other, status);
}

/* The loader expands $ORIGIN in a dlopen path only after asking this module. */
static const char *with_origin(const char *path, const struct link_map *requester) {
    static char expanded[4 * PATH_MAX];
    const size_t token = strncmp(path, "$ORIGIN/", 8) == 0      ? 8
                         : strncmp(path, "${ORIGIN}/", 10) == 0 ? 10
                                                                : 0;
    if (!token)
        return path;
    const char *origin = name_of(requester);
    snprintf(expanded, sizeof expanded, "%.*s%s", (int)(last_part(origin) - origin), origin, path + token);
    return expanded;
}

unsigned la_version(unsigned version) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    snprintf(process_id, sizeof process_id, "%d.%ld", getpid(), time.tv_nsec); /* exec keeps the pid */
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        snprintf(program, sizeof program, "%s", program_invocation_name);
    read_list("LINKLAB_AUDIT_LOG", logs);
    read_list("LINKLAB_HIDE", hidden);
    report("process", program, "");
    report("environment", variable("LD_LIBRARY_PATH"), variable("LD_PRELOAD"));
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    const struct link_map *requester = map_of(cookie);
    if (flag == LA_SER_ORIG) {
        report("ask", name, name_of(requester));
        for (char **target = hidden; *target; target++)
            if (names(*target, name))
                report("match", name, *target);
        if (!strchr(name, '/'))
            return (char *)name;
    }
    char rule[16];
    snprintf(rule, sizeof rule, "%u", flag);
    const char *path = absolute(with_origin(name, requester));
    report("try", path, rule);
    struct stat status;
    bool withheld = false;
    for (char **target = hidden; *target && stat(path, &status) == 0; target++)
        if (hides(*target, path, &status)) {
            report("hide", path, *target);
            withheld = true;
        }
    /* A path that does not exist lets the search go on, as a removed file would. NULL would end it. */
    static char absent[2 * PATH_MAX];
    snprintf(absent, sizeof absent, "/hidden by linklab/%s", last_part(name));
    return withheld ? absent : (char *)name;
}

unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie) {
    (void)lmid, (void)cookie;
    if (*map->l_name && strncmp(map->l_name, "linux-vdso", 10) != 0)
        report("open", name_of(map), "");
    return 0;
}

void la_activity(uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    if (flag == LA_ACT_CONSISTENT && !started)
        report("started", "", "");
    started |= flag == LA_ACT_CONSISTENT;
}

/* The dynamic section turns read-only when relocation ends. Passing one of its bytes through a pipe
 * and back tests that without a fault. */
static bool is_writable(void *address) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const bool writable = write(ends[1], address, 1) == 1 && read(ends[0], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return writable;
}

unsigned la_objclose(uintptr_t *cookie) {
    static bool exiting;
    const struct link_map *map = map_of(cookie);
    if (!exiting && *logs)
        report("close", name_of(map), is_writable(map->l_ld) ? "unrelocated" : "");
    exiting |= !*map->l_name;
    return 0;
}
