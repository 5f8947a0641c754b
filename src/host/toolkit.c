#include "host/toolkit.h"

#include "base/bounds.h"
#include "base/files.h"
#include "base/libraries.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#ifdef __aarch64__
#define TARGET "targets/{sbsa,aarch64}-linux"
#define MULTIARCH "lib/aarch64-linux-gnu"
#else
#define TARGET "targets/x86_64-linux"
#define MULTIARCH "lib/x86_64-linux-gnu"
#endif

static const char *file_if_any(const char *path) {
    return is_file(path) ? path : NULL;
}

static const char *library_in(const char *folder, const char *name) {
    const Library *known = library_of_file(format("lib%s.so", name));
    if (known && known->kind == LIBRARY_DRIVER)
        return file_if_any(format("%s/stubs/lib%s.so", folder, name));
    const char *unversioned = format("%s/lib%s.so", folder, name);
    if (is_file(unversioned))
        return unversioned;
    const char *archive = format("%s/lib%s.a", folder, name);
    if (is_file(archive))
        return archive;
    const Words sonames =
        sorted_words(find_paths(folder, format("lib%s.so.{[0-9],[0-9][0-9],[0-9][0-9].0}", name)));
    return sonames.count ? file_if_any(sonames.at[sonames.count - 1]) : NULL;
}

const char *toolkit_library(const Toolkit *toolkit, const char *name) {
    EACH (folder, toolkit->folders) {
        const char *path = library_in(*folder, name);
        if (path)
            return path;
    }
    return NULL;
}

const char *toolkit_program(const Toolkit *toolkit, const char *name) {
    const Words paths = find_paths(toolkit->root, format("{bin,cuda/bin}/%s", name));
    return paths.count ? paths.at[0] : NULL;
}

Words toolkit_includes(const Toolkit *toolkit) {
    Words includes = {0};
    EACH (folder, toolkit->folders) {
        const char *include = real_path(path_join(*folder, "../include"));
        if (include)
            words_add_once(&includes, include);
    }
    return includes;
}

Words toolkit_run_path(const Toolkit *toolkit) {
    const Libraries libraries = cuda_libraries();
    Words folders = {0};
    EACH (library, libraries) {
        const char *path = library->kind == LIBRARY_SWITCHED ? toolkit_library(toolkit, library->name) : NULL;
        if (path)
            words_add_once(&folders, folder_of(path));
    }
    return folders;
}

Words toolkit_file_names(bool required_only) {
    const Libraries libraries = cuda_libraries();
    Words names = {0};
    EACH (library, libraries) {
        if (library->kind != LIBRARY_SWITCHED || (required_only && !library->is_required))
            continue;
        PUSH(names, library->name);
        words_extend(&names, library->archives);
        EACH (archive, library->support)
            words_add_once(&names, *archive);
    }
    return names;
}

bool toolkit_is_complete(const Toolkit *toolkit) {
    const Words names = toolkit_file_names(true);
    EACH (name, names)
        if (!toolkit_library(toolkit, *name))
            return false;
    return true;
}

const char *toolkit_identity(const Toolkit *toolkit) {
    const Words names = toolkit_file_names(false);
    Words stamps = {0};
    EACH (name, names)
        PUSH(stamps, or_else(file_stamp(toolkit_library(toolkit, *name)), "none"));
    return format("%016" PRIx64, hash_text(join(stamps, " ")));
}

/* By prefix, since a library may come in several files: libcudnn_ops, libcufftw, libnvrtc-builtins. */
bool is_toolkit_file(const char *path) {
    const Libraries libraries = cuda_libraries();
    EACH (library, libraries)
        if (library->kind != LIBRARY_DRIVER && starts_with(base_name(path), library->stem))
            return true;
    return false;
}

static long header_number(const Toolkit *toolkit, const char *header, const char *macro) {
    Words includes = toolkit_includes(toolkit);
    PUSH(includes, path_join(toolkit->root, "include"));
    EACH (include, includes) {
        const Text text = read_file(path_join(*include, header), 4 << 20);
        const char *definition = strstr(text_of(text), format("#define %s ", macro));
        if (definition)
            return strtol(definition + strlen("#define ") + strlen(macro), NULL, 10);
    }
    return -1;
}

/* The numbers after ".so." in the library's real name. */
static Words file_version(const Toolkit *toolkit, const char *name) {
    const char *path = toolkit_library(toolkit, name);
    const char *suffix = path ? strstr(base_name(real_path(path)), ".so.") : NULL;
    return split(suffix ? suffix + strlen(".so.") : "", ".");
}

static void read_versions(Toolkit *toolkit) {
    const Words runtime = file_version(toolkit, "cudart"), cublas = file_version(toolkit, "cublas");
    const long number =
        runtime.count > 2 ? -1 : header_number(toolkit, "cuda_runtime_api.h", "CUDART_VERSION");
    toolkit->version = number > 0          ? format("%ld.%ld", number / 1000, number % 1000 / 10)
                       : runtime.count > 1 ? format("%s.%s", runtime.at[0], runtime.at[1])
                                           : or_else(join(runtime, "."), "unknown");
    toolkit->name = toolkit->version;
    toolkit->cublas_version = or_else(join(cublas, "."), "unknown");
    Words parts = WORDS("MAJOR", "MINOR", "PATCH", "BUILD");
    if (cublas.count > 2 || header_number(toolkit, "cublas_api.h", "CUBLAS_VER_BUILD") < 0)
        return;
    EACH (part, parts)
        *part = format("%ld", header_number(toolkit, "cublas_api.h", format("CUBLAS_VER_%s", *part)));
    toolkit->cublas_version = join(parts, ".");
}

/* CUDA 13's wheels share one folder; earlier ones have a folder each. */
static const char *wheel_pattern(void) {
    const Libraries libraries = cuda_libraries();
    Words folders = WORDS("cu[0-9]*");
    EACH (library, libraries)
        if (library->wheel)
            words_add_once(&folders, library->wheel);
    return format("{,nvidia/,lib/python3*/site-packages/nvidia/}{%s}/lib", join(folders, ","));
}

static bool toolkit_at(const char *folder, Toolkit *toolkit) {
    const char *root = real_path(folder);
    if (!root)
        return false;
    const struct {
        const char *layout, *pattern;
    } layouts[] = {
        {"hpc-sdk", format("{lib64,../../math_libs/%s/lib64}",
                           strspn(base_name(root), "0123456789.") ? base_name(root) : "-")},
        {is_folder(path_join(root, "conda-meta")) ? "conda" : "installer", "{" TARGET "/lib,lib64,lib}"},
        {"hpc-sdk", "{cuda,math_libs}/lib64"},
        {"debian", MULTIARCH},
        {"wheel", wheel_pattern()},
        {"folder", "."},
    };
    for (size_t i = 0; i < COUNT(layouts); i++) {
        *toolkit = (Toolkit){.root = root, .layout = layouts[i].layout};
        const Words folders = find_paths(root, layouts[i].pattern);
        EACH (candidate, folders)
            if (is_folder(*candidate))
                words_add_once(&toolkit->folders, real_path(*candidate));
        if ((i > 0 || toolkit->folders.count == 2) && toolkit_library(toolkit, "cublas") &&
            toolkit_library(toolkit, "cudart")) {
            if (strstr(root, "-packages/nvidia"))
                toolkit->layout = "wheel";
            read_versions(toolkit);
            return true;
        }
    }
    return false;
}

static void add_newest_first(Words *roots, const char *folder, const char *pattern) {
    const Words paths = sorted_words(find_paths(folder, pattern));
    for (size_t i = paths.count; i > 0; i--)
        PUSH(*roots, paths.at[i - 1]);
}

static const char *prefix_of(const char *program) {
    return program ? folder_of(folder_of(program)) : NULL;
}

static Words candidate_roots(void) {
    const char *nvcc = find_program("nvcc");
    Words roots = WORDS(getenv("CUDA_HOME"), getenv("CUDA_PATH"), prefix_of(nvcc ? real_path(nvcc) : NULL),
                        getenv("CONDA_PREFIX"), "/usr/local/cuda");
    add_newest_first(&roots, own_path("toolkits"), "*");
    add_newest_first(&roots, "/", "{usr/local/cuda-*,opt/cuda*,opt/nvidia/hpc_sdk/Linux_*/*/cuda/[0-9]*}");
    const char *sdk = or_else(getenv("NVHPC_ROOT"), NULL), *home = or_else(getenv("HOME"), "/");
    words_extend(&roots, WORDS(sdk, "/usr", getenv("VIRTUAL_ENV"), prefix_of(find_program("python3"))));
    add_newest_first(&roots, home, "{.local,{.conda,micromamba,miniforge3,miniconda3,anaconda3}/envs/*}");
    add_newest_first(&roots, "/usr/local/lib", "python3*/dist-packages");
    return roots;
}

Toolkits toolkits_found(void) {
    const Words roots = candidate_roots();
    Toolkits complete = {0}, partial = {0};
    Words seen = {0};
    EACH (root, roots) {
        Toolkit toolkit;
        if (!or_else(*root, NULL) || !toolkit_at(*root, &toolkit) || words_have(seen, toolkit.folders.at[0]))
            continue;
        PUSH(seen, toolkit.folders.at[0]);
        Toolkits *list = toolkit_is_complete(&toolkit) ? &complete : &partial;
        PUSH(*list, toolkit);
    }
    EACH (toolkit, partial)
        PUSH(complete, *toolkit);
    return complete;
}

static Toolkit choose(const char *choice) {
    Toolkit toolkit;
    if (toolkit_at(choice, &toolkit))
        return toolkit;
    if (is_folder(choice) || choice[strspn(choice, "0123456789.")] || !*choice)
        fail("%s is not a CUDA toolkit: %s", choice,
             is_folder(choice) ? "no libcublas.so and libcudart.so lie in it in any known layout"
                               : "there is no such folder");
    const Toolkits found = toolkits_found();
    EACH (candidate, found)
        if (starts_with(format("%s.", candidate->version), format("%s.", choice)))
            return *candidate;
    fail("no CUDA %s was found; name its folder, or fetch it with: make toolkits CUDA=%s", choice, choice);
}

static Toolkit preferred(void) {
    const Toolkits found = toolkits_found();
    if (!found.count)
        fail("no CUDA toolkit with cuBLAS was found; name one with --toolkit DIR, or fetch one with: make "
             "toolkits");
    const char *home = or_else(getenv("CUDA_HOME"), NULL);
    if (home && !same_file(home, found.at[0].root))
        say("CUDA_HOME has no static cuBLAS, so %s is used; to insist, add --toolkit %s (make: CUDA_HOME=%s)",
            found.at[0].root, shell_word(home), shell_word(home));
    return found.at[0];
}

Toolkits toolkits_chosen(Words choices) {
    if (choices.count > MAX_TOOLKITS)
        fail("a run takes at most %d toolkits", MAX_TOOLKITS);
    Toolkits chosen = {0};
    Words names = {0};
    for (size_t i = 0; i == 0 || i < choices.count; i++) {
        Toolkit toolkit = choices.count ? choose(choices.at[i]) : preferred();
        if (strpbrk(toolkit.root, ":;$"))
            fail("the loader cannot search %s, whose name holds ':', ';' or '$'", toolkit.root);
        if (words_have(names, toolkit.name))
            toolkit.name = format("%s-%s", toolkit.version, toolkit.layout);
        if (words_have(names, toolkit.name))
            toolkit.name = format("%s-%zu", toolkit.name, i + 1);
        PUSH(names, toolkit.name);
        PUSH(chosen, toolkit);
    }
    return chosen;
}
