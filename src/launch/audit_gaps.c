/* What the audit module could not see, and why. */
#include "launch/audit.h"

#include "base/bounds.h"
#include "base/files.h"
#include "elf/object.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { GAPS_SHOWN = 3 };

static bool gains_privilege(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

GapKind audit_obstacle(const char *program) {
    const char *path = find_program(program);
    if (!path)
        return GAP_NONE;
    const Dynamic dynamic = read_dynamic(path);
    if (dynamic.problem) /* a script, say */
        return GAP_NONE;
    if (gains_privilege(path))
        return GAP_PRIVILEGED;
    if (dynamic.interpreter)
        return starts_with(base_name(dynamic.interpreter), "ld-musl") ? GAP_OTHER_LOADER : GAP_NONE;
    return dynamic.soname ? GAP_NONE : GAP_STATIC; /* the loader itself has a soname */
}

/* Go keeps the names of its functions even in a stripped file. */
static bool starts_children_unseen(const char *program) {
    static const char go_function[] = "syscall.forkAndExecInChild";
    ELF_FILE file = elf_file_open(program);
    size_t section_names = 0;
    if (file.problem || elf_getshdrstrndx(file.elf, &section_names) != 0)
        return false;
    for (Elf_Scn *section = elf_nextscn(file.elf, NULL); section; section = elf_nextscn(file.elf, section)) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(file.elf, section_names, header.sh_name) : NULL;
        if (!name || !equal(name, ".go.buildinfo"))
            continue;
        size_t size = 0;
        const char *bytes = elf_rawfile(file.elf, &size);
        return bytes && memmem(bytes, size, go_function, strlen(go_function));
    }
    return false;
}

const char *audit_unseen_starter(const Audit *audit) {
    Words programs = {0};
    EACH (process, audit->processes)
        words_add_once(&programs, process->program);
    EACH (program, programs)
        if (starts_children_unseen(*program))
            return *program;
    return NULL;
}

bool audit_saw_everything(const Audit *audit) {
    return audit->gaps.count == 0;
}

bool audit_has_gap(const Audit *audit, GapKind kind) {
    EACH (gap, audit->gaps)
        if (gap->kind == kind)
            return true;
    return false;
}

bool audit_hiding_in_doubt(const Audit *audit) {
    EACH (gap, audit->gaps)
        if (gap->kind != GAP_STILL_RUNNING)
            return true;
    return false;
}

static const char *cut_remedy(int error) {
    if (error == EFBIG)
        return format("it may take %d MiB, or less under ulimit -f", MAX_AUDIT_MIB);
    if (error == ENOSPC || error == EDQUOT)
        return "set TMPDIR to a folder with room";
    return "a process could no longer open it";
}

const char *obstacle_text(GapKind kind) {
    static const char *const reasons[] = {
        [GAP_STATIC] = "it is fully static, and uses no loader",
        [GAP_PRIVILEGED] =
            "it is set-user-ID, set-group-ID or has capabilities, so the loader ignores audit modules",
        [GAP_OTHER_LOADER] = "it uses musl's loader, which takes no audit module",
        [GAP_NO_TLS_ROOM] =
            "its libraries need static TLS that this glibc cannot give beside an audit module",
        [GAP_SILENT] = "it never reported in, as happens under another user, root folder or loader",
    };
    return kind < COUNT(reasons) && reasons[kind] ? reasons[kind] : "no reason is known";
}

static const char *gap_text(const Gap *gap) {
    switch (gap->kind) {
    case GAP_LOG_CUT:
        return format("the command was not watched to its end: the loader's log was cut (%s); %s",
                      strerror(gap->error), cut_remedy(gap->error));
    case GAP_UNFOLLOWED:
        return format("what %s started was not watched", gap->program);
    case GAP_STILL_RUNNING:
        return "a process that outlived the command was not watched to its end";
    default:
        return format("%s was not watched: %s", gap->program, obstacle_text(gap->kind));
    }
}

const char *audit_gap_text(const Audit *audit) {
    Words texts = {0};
    for (size_t i = 0; i < audit->gaps.count && i < GAPS_SHOWN; i++)
        PUSH(texts, gap_text(&audit->gaps.at[i]));
    if (audit->gaps.count > GAPS_SHOWN)
        PUSH(texts, format("and %zu more", audit->gaps.count - GAPS_SHOWN));
    return texts.count ? join(texts, "; ") : NULL;
}
