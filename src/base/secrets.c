#include "base/secrets.h"

#include "base/files.h"
#include "base/scan.h"
#include "base/secret_keys.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERIC CAPITALS "abcdefghijklmnopqrstuvwxyz" DIGITS
#define KEY_LETTERS ALPHANUMERIC "_-."
#define BLANKS " \t\r\n"

enum {
    LONGEST_KEY = 128,
    LONGEST_URL_LOGIN = 2048,
    LONGEST_PLAIN_NUMBER = 6,
    LONG_VALUE = 12, /* from here on, a value is unlikely to be a word */
};

/* How shell_word() writes an exclamation mark; its quotes end nothing. */
static const char quoted_bang[] = "\"'!'\"";

/* How the tokens of common services begin. */
static const char *const token_prefixes[] = {
    "hf_",      "ghp_",  "gho_",  "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "nvapi-", "sk-",
    "sk_live_", "xoxb-", "xoxp-", "AKIA", "ASIA", "AIza", "pypi-",       "npm_",   "eyJ"};

/* Short options that take a password, but only after these words. */
static const struct {
    const char *programs, *option;
    bool is_joined; /* -pVALUE */
} password_options[] = {
    {"mysql mysqldump mariadb 7z 7za", "-p", true},
    {"sshpass login mongo mongosh", "-p", false},
    {"redis-cli", "-a", false},
    {"ssh-keygen", "-N", false},
    {"ssh-keygen zip unzip sqlcmd", "-P", false},
    {"curl", "-b", false},
};

/* In a URL's path, what follows one of these is a token: a private conda channel's, or a webhook's. */
static const char *const token_routes[] = {"/t/", "hooks.slack.com/services/", "/api/webhooks/"};

static bool follows(const char *text, const char *at, const char *words) {
    return (size_t)(at - text) >= strlen(words) && starts_with(at - strlen(words), words);
}

/* The length of the quote at `at`, with the backslashes that outer quotes gave it; 0 if there is none. */
static size_t quote_length(const char *at) {
    const size_t backslashes = strspn(at, "\\");
    return is_one_of(at[backslashes], "\"'") && !starts_with(at, quoted_bang) ? backslashes + 1 : 0;
}

/* Up to the quote that matches `opening`, or else to the end of the line. */
static Secret quoted_value(const char *start, const char *opening, size_t opening_length) {
    const char *end = start;
    while (*end && *end != '\n') {
        if (starts_with(end, quoted_bang))
            end += strlen(quoted_bang);
        else if (strncmp(end, opening, opening_length) == 0 && end[-1] != '\\')
            break;
        else
            end++;
    }
    return (Secret){.start = start, .length = (size_t)(end - start)};
}

/* Up to one of `stops`, less the punctuation that closes what stands around the value. */
static Secret bare_value(const char *start, const char *stops) {
    const char *end = start;
    const char *last_letter = start;
    while (*end && !strchr(stops, *end)) {
        const bool is_bang = starts_with(end, quoted_bang);
        const bool is_closing = !is_bang && is_one_of(*end, "\\\"',;)}");
        const bool escapes_blank = *end == '\\' && end[strspn(end, "\\")] == ' ';
        if (is_bang)
            end += strlen(quoted_bang);
        else
            end += escapes_blank ? strspn(end, "\\") + 1 : 1;
        if (!is_closing)
            last_letter = end;
    }
    return (Secret){.start = start, .length = (size_t)(last_letter - start)};
}

static Secret value_at(const char *at, const char *stops) {
    const size_t quote = quote_length(at);
    if (quote && !is_one_of(at[quote], BLANKS))
        return quoted_value(at + quote, at, quote);
    return bare_value(at, stops);
}

static bool is_reference(const char *value) {
    value += strspn(value, "\\");
    if (*value != '$')
        return false;
    const size_t name_length = strspn(value + 1, CAPITALS "_" DIGITS);
    return is_one_of(value[1], "({") ||
           (isupper((unsigned char)value[1]) && !islower((unsigned char)value[1 + name_length]));
}

/* A key in base64 may begin with a slash too, but not with a folder that exists. */
static bool is_path(const char *value) {
    if (starts_with(value, "./") || starts_with(value, "../") || starts_with(value, "~/"))
        return true;
    return *value == '/' && is_folder(copy_text(value, 1 + strcspn(value + 1, "/\"'" BLANKS)));
}

static bool is_harmless(const char *value, KeyKind kind) {
    const size_t length = strspn(value, ALPHANUMERIC ".");
    const bool is_whole = !value[length] || is_one_of(value[length], BLANKS "\\\"',;&)}");
    if (is_reference(value) ||
        (is_whole && is_listed("0 1 on off yes no true false none null", copy_text(value, length))))
        return true;
    if (kind == KEY_PASSWORD)
        return false;
    return is_path(value) ||
           (is_whole && length && length <= LONGEST_PLAIN_NUMBER && strspn(value, DIGITS ".") == length);
}

/* "Authorization: Bearer X" keeps its scheme. */
static const char *after_scheme(const char *value) {
    const size_t length = strspn(value, ALPHANUMERIC);
    const bool is_scheme = value[length] == ' ' && is_listed("bearer basic token", copy_text(value, length));
    return is_scheme ? value + length + 1 : value;
}

/* In "--password=a b", quoted as a whole, the blank is part of the password; in sh -c "PASSWORD=a b" it is
 * not. */
static Secret whole_quoted_word(const char *text, const char *key, Secret value) {
    const char *quote = key - 1;
    while (quote > text && quote[-1] == '\\')
        quote--;
    if (follows(text, quote, "-c "))
        return value;
    Secret whole = quoted_value(value.start, quote, (size_t)(key - quote));
    const char *next_option = memmem(whole.start, whole.length, " -", 2);
    if (next_option)
        whole.length = (size_t)(next_option - whole.start);
    return whole.length > value.length ? whole : value;
}

/* KEY=VALUE, --key VALUE, set a_key VALUE, Key: VALUE and "key": "VALUE". */
static Secret keyed_secret(const char *text, const char *at, const char *key) {
    const char before = letter_before(text, at);
    const char *after = at + strlen(key);
    const size_t closing_quote = is_one_of(before, "\"'") ? quote_length(after) : 0;
    const char *separator = after + closing_quote;
    if (starts_with(separator, " = "))
        separator++;
    const bool is_setting = strchr(key, '_') && (follows(text, at, " set ") || follows(text, at, "setenv "));
    const bool is_option = (is_setting || (*key == '-' && !starts_with(key, "-D"))) && *separator == ' ';
    if (before == '/' || !(is_option || is_one_of(*separator, "=:")) || is_one_of(separator[1], "=:"))
        return (Secret){0};
    KeyKind kind = key_kind(key);
    const char *start = separator + 1;
    if (*separator != '=' || separator > after + closing_quote)
        start += strspn(start, " \t");
    if (kind == KEY_ORDINARY || (is_option && *start == '-'))
        return (Secret){0};
    /* A colon is also prose: "unexpected token: else". */
    const bool may_be_prose = *separator == ':' && !closing_quote && !strpbrk(key, "-_");
    if (kind == KEY_TOKEN && may_be_prose && !is_listed("authorization cookie", key))
        kind = KEY_DOUBTFUL;
    start = after_scheme(start);
    if (is_harmless(start + quote_length(start), kind))
        return (Secret){0};
    Secret value = value_at(start, is_one_of(before, "?&") ? BLANKS "&#" : BLANKS);
    const bool may_hold_blanks = kind == KEY_PASSWORD || is_listed("cookie", key);
    if (may_hold_blanks && is_one_of(before, "\"'") && !closing_quote && value.start == start)
        value = whole_quoted_word(text, at, value);
    value.is_password = kind == KEY_PASSWORD;
    return kind == KEY_DOUBTFUL && value.length < LONG_VALUE ? (Secret){0} : value;
}

/* What stands between "://" and "@". People leave slashes and at signs unescaped in a password. */
static Secret url_login(const char *after_scheme_name) {
    if (!starts_with(after_scheme_name, "://"))
        return (Secret){0};
    const char *start = after_scheme_name + strlen("://");
    const size_t length = strnlen(start, LONGEST_URL_LOGIN);
    if (!memchr(start, '@', length))
        return (Secret){0};
    char *url = copy_text(start, length);
    url[strcspn(url, BLANKS)] = 0;
    const char *colon = url + strcspn(url, ":/");
    const size_t port_length = *colon == ':' ? strspn(colon + 1, DIGITS) : 0;
    const bool has_password = *colon == ':' && *url != '[' && !(port_length && colon[1 + port_length] == '/');
    char *first_sign = strchr(url, '@');
    char *host = has_password && first_sign ? first_sign : url;
    host[strcspn(host, "/")] = 0;
    const char *sign = strrchr(url, '@');
    if (!sign || starts_with(url, "git@") || (is_reference(url) && !memchr(url, ':', (size_t)(sign - url))))
        return (Secret){0};
    return (Secret){.start = start, .length = (size_t)(sign - url)};
}

/* Where the value begins, if `word` is an option that takes NAME:PASSWORD; else NULL. */
static const char *login_start(const char *at, const char *word, const char *program) {
    const char *after = at + strlen(word);
    const bool has_value = is_one_of(*after, " =");
    if (has_value && is_listed("-u --user --proxy-user", word))
        return after + 1;
    if (!equal(program, "curl") || *word != '-')
        return NULL;
    if (has_value && (equal(word, "-E") || is_listed("--cert --proxy-cert", word)))
        return after + 1;
    /* Options without a value may stand before it, and the value may be joined on: -sSu, -ubob:x. */
    const char *letter = at + 1 + strspn(at + 1, "sSfLkvIiO");
    if (!is_one_of(*letter, "uU"))
        return NULL;
    return letter + 1 + (letter[1] == ' ');
}

/* A proxy is often given with no scheme: https_proxy=NAME:PASSWORD@HOST. */
static Secret proxy_login(const char *word, const char *after) {
    if (!is_one_of(*after, " =") || !(equal(word, "-x") || ends_with(lower_case(word), "proxy")))
        return (Secret){0};
    const Secret value = value_at(after + 1, BLANKS);
    const char *sign = memrchr(value.start, '@', value.length);
    const char *login = sign ? copy_text(value.start, (size_t)(sign - value.start)) : "";
    if (!strchr(login, ':') || strstr(login, "://") || is_reference(login))
        return (Secret){0};
    return (Secret){.start = value.start, .length = strlen(login)};
}

/* curl's -u NAME:PASSWORD. A container's -u 1000:1000 is none. */
static Secret user_and_password(const char *at, const char *word, const char *program) {
    const char *start = login_start(at, word, program);
    if (!start)
        return (Secret){0};
    const Secret value = value_at(start, BLANKS);
    const char *login = copy_text(value.start, value.length);
    const bool is_login = strchr(login, ':') && !strstr(login, "://") && !is_reference(login) &&
                          strspn(login, DIGITS ":") < value.length;
    return is_login ? value : (Secret){0};
}

static bool has_random_run(const char *token) {
    const Words runs = split(token, "_-.");
    EACH (run, runs)
        if (strlen(*run) >= LONG_VALUE && strpbrk(*run, CAPITALS DIGITS))
            return true;
    return false;
}

static Secret known_token(const char *at, const char *word) {
    const char *after = at + strlen(word);
    if (equal(word, "Bearer") && *after == ' ') {
        const Secret value = bare_value(after + 1, BLANKS);
        return value.length >= LONG_VALUE && !is_reference(value.start) ? value : (Secret){0};
    }
    for (size_t i = 0; i < COUNT(token_prefixes); i++)
        if (starts_with(word, token_prefixes[i]) && has_random_run(word + strlen(token_prefixes[i])) &&
            !strstr(word, ".so"))
            return (Secret){.start = at, .length = strlen(word)};
    return (Secret){0};
}

static bool is_in_url(const char *text, const char *at) {
    const char *start = at;
    while (start > text && at - start < LONGEST_URL_LOGIN && !is_one_of(start[-1], BLANKS ":"))
        start--;
    return letter_before(text, start) == ':' && (starts_with(start, "//") || isdigit((unsigned char)*start));
}

/* A token that only the words before it announce. */
static Secret placed_token(const char *text, const char *at, const char *word) {
    if (follows(text, at, "wandb login ") && *word != '-' && has_random_run(word))
        return (Secret){.start = at, .length = strlen(word)};
    for (size_t i = 0; i < COUNT(token_routes); i++) {
        if (!follows(text, at, token_routes[i]))
            continue;
        const bool is_channel = equal(token_routes[i], "/t/");
        const size_t length = is_channel ? strlen(word) : strspn(at, KEY_LETTERS "/");
        if (is_in_url(text, at) && has_random_run(copy_text(at, length)))
            return (Secret){.start = at, .length = length};
    }
    return (Secret){0};
}

static Secret private_key_block(const char *at, const char *word) {
    if (!equal(word, "-----BEGIN"))
        return (Secret){0};
    static const char heading_end[] = "PRIVATE KEY-----";
    const char *heading = memmem(at, strnlen(at, LONGEST_KEY), heading_end, strlen(heading_end));
    if (!heading)
        return (Secret){0};
    const char *start = heading + strlen(heading_end);
    if (is_reference(start))
        return (Secret){0};
    const char *end = strstr(start, "-----END");
    return (Secret){.start = start, .length = end ? (size_t)(end - start) : strlen(start)};
}

/* `program` is the latest word of this command that password_options knows, and is kept up to date. */
static Secret short_option_password(const char *at, const char *word, const char **program) {
    for (size_t i = 0; i < COUNT(password_options); i++) {
        if (is_listed(password_options[i].programs, word) && at[strlen(word)] != '/') /* not a folder */
            *program = word;
        const char *option = password_options[i].option;
        if (!is_listed(password_options[i].programs, *program) || !starts_with(word, option))
            continue;
        const char *start = at + strlen(option);
        if (!password_options[i].is_joined)
            start += strspn(start, " ");
        if (is_listed("sshpass login", *program)) /* a later -p is another program's */
            *program = "";
        Secret value = value_at(start, BLANKS);
        value.is_password = true;
        return is_reference(value.start) ? (Secret){0} : value;
    }
    return (Secret){0};
}

/* The secret that the word at `at` is, or announces. */
static Secret secret_from(const char *text, const char *at, const char *word, const char **program) {
    Secret found = url_login(at + strlen(word));
    if (!found.length)
        found = known_token(at, word);
    if (!found.length)
        found = private_key_block(at, word);
    if (!found.length)
        found = placed_token(text, at, word);
    if (!found.length)
        found = user_and_password(at, word, *program);
    if (!found.length)
        found = proxy_login(word, at + strlen(word));
    if (!found.length)
        found = short_option_password(at, word, program);
    if (!found.length && strlen(word) <= LONGEST_KEY)
        found = keyed_secret(text, at, word);
    return found;
}

Secrets secrets_in(const char *text) {
    Secrets secrets = {0};
    const char *program = "";
    for (const char *at = text; *at;) {
        if (is_one_of(*at, "\n;|") || starts_with(at, "&&"))
            program = "";
        const size_t length = strspn(at, KEY_LETTERS);
        if (!length) {
            at++;
            continue;
        }
        const Secret found = secret_from(text, at, copy_text(at, length), &program);
        if (found.length)
            PUSH(secrets, found);
        at = found.length ? found.start + found.length : at + length;
    }
    return secrets;
}
