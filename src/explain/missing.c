/* A library that the loader could not find or could not use. */
#include "explain/survey.h"

#include "base/files.h"
#include "host/toolkit.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *first_copy(const Process *process, const char *pattern) {
    const Words copies = find_copies(process, pattern, true);
    return copies.count ? copies.at[0] : NULL;
}

static bool is_hidden(const Request *request, Finding *finding) {
    EACH (attempt, request->attempts)
        if (attempt->hidden) {
            finding->cause = format("%s is hidden by linklab hide.", request->name);
            PUSH(finding->files, attempt->path);
            PUSH(finding->fixes, "Run the command without hiding it.");
            return true;
        }
    return false;
}

static bool read_header(const char *path, ElfW(Ehdr) * header) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    const bool whole = read(file, header, sizeof *header) == sizeof *header;
    close(file);
    return whole && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

/* The loader passes over a file for another machine, but stops at any other that is invalid. */
static bool is_foreign(const char *path) {
    ElfW(Ehdr) own;
    ElfW(Ehdr) other;
    return read_header(own_executable(), &own) && read_header(path, &other) &&
           (own.e_ident[EI_CLASS] != other.e_ident[EI_CLASS] || own.e_machine != other.e_machine);
}

/* The last thing that bears the name and is no loadable library. */
static bool is_unusable(const Process *process, const Request *request, Finding *finding) {
    const char *path = NULL;
    struct stat status;
    EACH (attempt, request->attempts)
        if (lstat(attempt->path, &status) == 0)
            path = attempt->path;
    if (!path)
        return false;
    const char *real = real_path(path), *good = first_copy(process, base_name(request->name));
    const char *problem =
        !real ? "it is a link whose target does not exist"
              : or_else(dynamic_of(path)->problem, "it is not a library that the loader accepts");
    const bool ends_search =
        real && path == request->attempts.at[request->attempts.count - 1].path && !is_foreign(path);
    finding->cause =
        format("%s cannot be loaded from %s: %s.%s", base_name(request->name), folder_of(path), problem,
               ends_search ? " The loader stops at an invalid file and tries no later folder." : "");
    PUSH(finding->files, format("unusable: %s", with_target(path)));
    if (good && !same_file(good, path) && !strchr(request->name, '/')) {
        PUSH(finding->files, format("good: %s", with_target(good)));
        PUSH(finding->fixes, prefer_command(process, request, good));
        if (ends_search)
            PUSH(finding->fixes,
                 format("Or delete %s%s.", path,
                        file_size(path)
                            ? ""
                            : "; an empty file is often a mount point left in a container image"));
    } else if (real && access(path, R_OK) != 0) {
        PUSH(finding->fixes, format("$ chmod a+r %s", shell_word(path)));
    } else {
        PUSH(finding->fixes, format("Reinstall %s for this machine.", base_name(request->name)));
    }
    return true;
}

static void blame_runpath(const Request *request, const char *owner, const char *copy, Finding *finding) {
    const char *asker = base_name(request->requester);
    finding->cause =
        format("%s is in the RUNPATH of %s, but %s asked for it%s. A RUNPATH is not inherited: it serves "
               "only the file that carries it.",
               request->name, base_name(owner), asker, is_needed(request) ? "" : " with dlopen");
    if (!dynamic_of(request->requester)->runpath)
        PUSH(finding->fixes,
             format("Or relink %s with -Wl,--disable-new-dtags: that writes an RPATH, which is inherited.",
                    base_name(owner)));
    if (is_driver(request->name) && starts_with(asker, "libcudart"))
        PUSH(finding->fixes,
             format("Or link the runtime statically (-lcudart_static): %s is then the caller.",
                    base_name(owner)));
    else
        PUSH(finding->fixes, format("Or make it a direct dependency of %s: -Wl,--no-as-needed %s",
                                    base_name(owner), shell_word(copy)));
}

static bool is_off_path(const Process *process, const Request *request, Finding *finding) {
    const char *copy = first_copy(process, base_name(request->name));
    if (!copy)
        return false;
    PUSH(finding->files, format("not searched: %s", with_target(copy)));
    if (strchr(request->name, '/')) {
        finding->cause = format("%s was asked for by a path that does not exist.", base_name(request->name));
        PUSH(finding->fixes, format("Ask for %s instead.", copy));
        return true;
    }
    finding->cause = format("%s exists, but in a folder that the loader does not search.", request->name);
    PUSH(finding->fixes, prefer_command(process, request, copy));
    const char *owner = path_owner(process, folder_of(copy), true);
    if (owner) {
        blame_runpath(request, owner, copy, finding);
        finding->certainty = CERTAIN;
    } else if (path_owner(process, folder_of(copy), false) && dynamic_of(request->requester)->runpath) {
        finding->cause = format(
            "%s lies in an RPATH, but %s has a RUNPATH of its own, which switches every RPATH off for it.",
            request->name, base_name(request->requester));
    }
    return true;
}

static bool is_other_version(const Process *process, const Request *request, Finding *finding) {
    const char *other = first_copy(process, format("%s.so.[0-9]*", library_stem(request->name)));
    const char *soname = other ? dynamic_of(other)->soname : NULL;
    if (!soname || strchr(request->name, '/'))
        return false;
    PUSH(finding->files, format("installed: %s", with_target(other)));
    const char *link = format("$ ln -s %s %s", shell_word(base_name(other)),
                              shell_word(path_join(folder_of(other), request->name)));
    if (equal(soname, request->name)) {
        finding->cause = format("%s is installed without the link that bears its soname.", request->name);
        PUSH(finding->fixes, link);
    } else if (ends_with(request->name, ".so")) {
        finding->cause =
            format("%s asked for the unversioned development name %s. A runtime installation has only %s.",
                   base_name(request->requester), request->name, soname);
        PUSH(finding->fixes, format("Ask for \"%s\" instead. Without the source, add the link:", soname));
        PUSH(finding->fixes, link);
    } else {
        finding->cause = format("%s was built against %s, but only another major version, %s, was found.",
                                base_name(request->requester), request->name, soname);
        PUSH(finding->fixes, format("Rebuild %s against %s, or install %s beside it.",
                                    base_name(request->requester), other, request->name));
        PUSH(finding->fixes,
             format("If you have %s somewhere else, add its folder to LD_LIBRARY_PATH.", request->name));
        PUSH(finding->fixes, "A link from one name to the other is no fix: the two have different interfaces "
                             "and symbol versions.");
        return true;
    }
    bool searched = false;
    EACH (attempt, request->attempts)
        searched |= same_file(folder_of(attempt->path), folder_of(other));
    if (!searched)
        PUSH(finding->fixes, prefer_command(process, request, other));
    if (is_driver(request->name))
        PUSH(finding->fixes, "The toolkit's stubs folder is no fix: its libcuda.so only returns error 34.");
    return true;
}

static void is_absent(const Request *request, Finding *finding) {
    finding->cause =
        is_driver(request->name)
            ? format("No NVIDIA driver library (%s) was found. The CUDA runtime reports that as error 35.",
                     request->name)
            : format("%s, which %s asked for, was not found in any known folder.", request->name,
                     base_name(request->requester));
    PUSH(finding->fixes,
         is_driver(request->name)
             ? "Install the driver, run on a GPU node, or start the container with its GPUs (docker run "
               "--gpus all)."
             : format("Install %s, or %s.", base_name(request->name),
                      strchr(request->name, '/') ? "correct the path" : "put its folder on LD_LIBRARY_PATH"));
}

/* A program may try several names or places for one library. */
static bool was_made_good(const Process *process, const Request *request) {
    EACH (other, process->requests)
        if (other->served && !other->unfinished &&
            equal(library_stem(other->name), library_stem(request->name)) &&
            (!is_needed(request) || equal(other->name, request->name)))
            return true;
    return false;
}

/* The C library and NVIDIA's look for optional helpers as a matter of course. */
static bool is_routine_probe(const Request *request) {
    const char *asker = library_stem(request->requester);
    return !is_needed(request) && !is_driver(request->name) &&
           (equal(asker, "libc") || starts_with(asker, "libcu") || starts_with(asker, "libnvidia"));
}

void check_missing(const Case *subject, const Request *request) {
    const Process *process = subject->process;
    const bool fatal = !process->started && is_needed(request);
    const bool failed = subject->failed;
    if (!fatal && (was_made_good(process, request) || is_routine_probe(request)))
        return;
    Finding finding = {.certainty = fatal ? CERTAIN : POSSIBLE};
    /* A command that went on to load other things had probably only been probing. */
    const bool shrugged_off = !is_needed(request) && !is_driver(request->name) &&
                              !is_toolkit_file(request->name) && request->order < subject->request_count;
    /* For a command that succeeded, only the folders that it names itself are worth a look. */
    const bool worth_a_search =
        fatal || failed || find_copies(process, base_name(request->name), false).count;
    if (is_hidden(request, &finding)) {
        finding.certainty = failed ? CERTAIN : HARMLESS;
    } else if (is_unusable(process, request, &finding)) {
        finding.certainty = CERTAIN;
    } else if (worth_a_search &&
               (is_off_path(process, request, &finding) || is_other_version(process, request, &finding))) {
        finding.certainty = failed && !shrugged_off ? CERTAIN : finding.certainty;
    } else {
        is_absent(request, &finding);
        finding.certainty = shrugged_off ? HARMLESS : finding.certainty;
    }
    PUSH(*subject->findings, finding);
}
