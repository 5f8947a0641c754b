#include "base/privacy.h"

#include "base/files.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

typedef struct {
    const char *secret, *name;
} Alias;

static LIST(Alias) aliases;

void privacy_alias(const char *path, const char *name) {
    /* System folders identify nobody, and replacing them would garble every other path. */
    if (!path || strlen(path) < 2 || equal(path, "/usr") || equal(path, "root") || equal(path, "localhost"))
        return;
    PUSH(aliases, {ends_with(path, "/") ? copy_text(path, strlen(path) - 1) : path, name});
    if (*path == '/' && real_path(path))
        PUSH(aliases, {real_path(path), name});
}

void privacy_start(void) {
    privacy_alias(getenv("HOME"), "$HOME");
    privacy_alias(getenv("USER"), "$USER");
    privacy_alias(getenv("SLURMD_NODENAME"), "$SLURMD_NODENAME");
    const struct passwd *account = getpwuid(getuid());
    if (account) {
        privacy_alias(format("%s", account->pw_dir), "$HOME");
        privacy_alias(format("%s", account->pw_name), "$USER");
    }
    struct utsname system;
    uname(&system);
    privacy_alias(format("%s", system.nodename), "$HOSTNAME");
    privacy_alias(copy_text(system.nodename, strcspn(system.nodename, ".")), "$HOSTNAME");
}

static bool is_name_letter(char letter) {
    return isalnum((unsigned char)letter) || (unsigned char)letter >= 0x80;
}

static bool matches(const char *start, const char *at, const char *secret) {
    if (*at != *secret || !starts_with(at, secret))
        return false;
    const char *after = at + strlen(secret);
    const bool joined = at > start && is_name_letter(at[-1]);
    if (*secret != '/')
        return !joined && !is_name_letter(*after);
    const bool after_option = at - start >= 2 && at[-2] == '-';
    const bool longer_name =
        is_name_letter(*after) || (*after && strchr("._-", *after) && is_name_letter(after[1]));
    return (!joined || after_option) && !longer_name;
}

/* The length of the secret that starts at `at`, or 0. */
static size_t secret_at(const char *start, const char *at, const char **name) {
    size_t longest = 0;
    EACH (alias, aliases)
        if (matches(start, at, alias->secret) && strlen(alias->secret) > longest) {
            longest = strlen(alias->secret);
            *name = alias->name;
        }
    if (!longest && starts_with(at, "/home/") && is_name_letter(at[6]) &&
        (at == start || !is_name_letter(at[-1]) || (at - start >= 2 && at[-2] == '-'))) {
        *name = "/home/$OWNER";
        return 6 + strcspn(at + 6, "/:,\"' \t\n");
    }
    const size_t digits =
        starts_with(at, "GPU-") || starts_with(at, "MIG-") ? strspn(at + 4, "0123456789abcdef-") : 0;
    if (digits >= 8) {
        *name = "$GPU_UUID";
        return 4 + digits;
    }
    return longest;
}

const char *scrubbed(const char *text) {
    Text clean = {0};
    for (const char *at = text; *at;) {
        const char *name = NULL;
        const size_t length = secret_at(text, at, &name);
        if (length && *name == '$' && at[length] == '_')
            text_add(&clean, "${%s}", name + 1);
        else if (length)
            text_add(&clean, "%s", name);
        else
            PUSH(clean, *at);
        at += length ? length : 1;
    }
    return printable(text_of(clean));
}
