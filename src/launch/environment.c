#include "launch/environment.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Words environment_inherited(void) {
    Words environment = {0};
    for (char **entry = environ; *entry; entry++)
        PUSH(environment, *entry);
    return environment;
}

static bool has_any_prefix(const char *entry, const char *prefixes) {
    const Words list = split(prefixes, " ");
    EACH (prefix, list)
        if (starts_with(entry, *prefix))
            return true;
    return false;
}

Words environment_known(void) {
    static const char kept[] =
        "CUDA_VISIBLE_DEVICES= CUDA_DEVICE_ORDER= CUDAHOSTCXX= CUDA_MPS_PIPE_DIRECTORY=";
    static const char cleared[] = "LD_ LIBRARY_PATH= CUDA CUBLAS NVIDIA_TF32 NVTX_ GLIBC_TUNABLES= MALLOC_ "
                                  "LC_ LANG MAKE MFLAGS= LINKLAB_STOP= LINKLAB_MESSAGES=";
    Words environment = WORDS("LC_ALL=C");
    for (char **entry = environ; *entry; entry++)
        if (has_any_prefix(*entry, kept) || !has_any_prefix(*entry, cleared))
            PUSH(environment, *entry);
    return environment;
}

Words needed_library_path(void) {
    const Words folders = split(or_else(getenv("LD_LIBRARY_PATH"), ""), ":;");
    Words needed = {0};
    EACH (folder, folders)
        if (find_paths(*folder, "{libcuda.so.1,libnvidia-*,libstdc++.so.6}").count)
            words_add_once(&needed, absolute_path(*folder));
    return needed;
}

const char *environment_get(Words environment, const char *name) {
    const size_t length = strcspn(name, "=");
    EACH (entry, environment)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

Words environment_with(Words environment, Words settings) {
    Words result = {0};
    for (size_t i = settings.count; i > 0; i--)
        if (!environment_get(result, settings.at[i - 1]))
            PUSH(result, settings.at[i - 1]);
    EACH (entry, environment)
        if (!environment_get(settings, *entry))
            PUSH(result, *entry);
    return result;
}
