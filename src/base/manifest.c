#include "base/manifest.h"

#include "base/bounds.h"
#include "base/files.h"

#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* inih cuts long lines and section names, and takes " ;" for a comment. So it judges the shape of
 * a shortened line, while names and values are taken from the whole one. */
typedef struct {
    const char *file, *rest, *line;
    size_t number;
    const char *problem;
    Manifest *manifest;
} Source;

static void open_section(Source *source) {
    Words words = split(lower_case(copy_text(source->line + 1, strcspn(source->line + 1, "]"))), " \t");
    if (words.count < 1 || words.count > 2)
        source->problem = "a section is written [TYPE] or [TYPE NAME]";
    else
        PUSH(*source->manifest, {.file = source->file,
                                 .type = words.at[0],
                                 .name = or_else(words.at[1], ""),
                                 .line = source->number});
}

static char *next_line(char *buffer, int size, void *stream) {
    Source *source = stream;
    if (!*source->rest || source->problem)
        return NULL;
    const size_t length = strcspn(source->rest, "\r\n");
    source->line = trimmed(replaced(copy_text(source->rest, length), "\u00a0", " "));
    source->rest += length + (starts_with(source->rest + length, "\r\n") ? 2 : source->rest[length] != 0);
    source->number++;
    if (*source->line == '[')
        open_section(source);
    snprintf(buffer, (size_t)size, "%.*s\n", size - 3, source->line);
    return buffer;
}

static int take_entry(void *stream, const char *section, const char *key, const char *value) {
    (void)section, (void)value;
    Source *source = stream;
    const char *separator = strpbrk(source->line, "=:");
    if (!separator || !source->manifest->count)
        return 0;
    PUSH(source->manifest->at[source->manifest->count - 1].entries,
         {lower_case(key), trimmed(separator + 1), source->number});
    return 1;
}

const char *manifest_parse(const char *file, Text contents, Manifest *manifest) {
    const char *text = text_of(contents);
    if (strlen(text) != contents.count)
        return format("%s:1: the file holds NUL bytes; save it as UTF-8, not UTF-16", file);
    Source source = {
        .file = file, .rest = text + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0), .manifest = manifest};
    const int bad_line = ini_parse_stream(next_line, &source, take_entry, &source);
    if (bad_line)
        return format("%s:%d: expected [SECTION], or KEY = VALUE inside a section", file, bad_line);
    return source.problem ? format("%s:%zu: %s", file, source.number, source.problem) : NULL;
}

Manifest manifest_read(const char *file) {
    const Text contents = read_file(file, MAX_MANIFEST_BYTES);
    if (!contents.at)
        fail("cannot read %s: %s", file,
             errno == EFBIG ? "a manifest may hold at most 1 MiB" : strerror(errno));
    Manifest manifest = {0};
    const char *problem = manifest_parse(file, contents, &manifest);
    if (problem)
        fail("%s", problem);
    if (manifest.count > MAX_STEPS)
        fail("%s: a manifest may hold at most %d sections", file, MAX_STEPS);
    EACH (section, manifest)
        for (const Section *earlier = manifest.at; earlier < section; earlier++)
            if (equal(earlier->type, section->type) && equal(earlier->name, section->name))
                section_fail(section, NULL, "this section already stands at line %zu", earlier->line);
    return manifest;
}

static const Entry *find_entry(const Section *section, const char *key) {
    EACH (entry, section->entries)
        if (equal(entry->key, key))
            return entry;
    return NULL;
}

void manifest_choose_size(Manifest *manifest, bool quick) {
    static const char prefix[] = "quick.";
    EACH (section, *manifest) {
        const Section original = *section;
        memset(&section->entries, 0, sizeof section->entries);
        EACH (entry, original.entries) {
            if (starts_with(entry->key, prefix)) {
                if (quick)
                    PUSH(section->entries, {entry->key + strlen(prefix), entry->value, entry->line});
            } else if (!quick || !find_entry(&original, format("%s%s", prefix, entry->key))) {
                PUSH(section->entries, *entry);
            }
        }
    }
}

void section_fail(const Section *section, const char *key, const char *pattern, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(message, sizeof message, pattern, arguments);
    va_end(arguments);
    const Entry *entry = find_entry(section, key);
    fail("%s:%zu: %s", section->file, entry ? entry->line : section->line, message);
}

void section_allow(const Section *section, const char *keys, const char *repeatable) {
    const Words allowed = split(format("%s %s", keys, repeatable), " "), repeats = split(repeatable, " ");
    EACH (entry, section->entries) {
        if (!words_have(allowed, entry->key))
            section_fail(section, entry->key, "unknown key '%s'; choose from: %s", entry->key,
                         join(allowed, ", "));
        /* In a command or a pattern these characters mean something, so no value is ever cut at them. */
        if ((strstr(entry->value, " # ") || strstr(entry->value, " ; ")) &&
            !words_have(WORDS("run", "works_if", "shows", "error"), entry->key))
            fail("%s:%zu: a comment takes a line of its own", section->file, entry->line);
        if (find_entry(section, entry->key) != entry && !words_have(repeats, entry->key))
            fail("%s:%zu: '%s' is given twice in this section", section->file, entry->line, entry->key);
    }
}

const char *section_text(const Section *section, const char *key) {
    const Entry *entry = find_entry(section, key);
    return entry ? entry->value : NULL;
}

const char *section_require(const Section *section, const char *key) {
    const char *value = or_else(section_text(section, key), NULL);
    if (!value)
        section_fail(section, key, "this section needs a value for '%s'", key);
    return value;
}

Words section_lines(const Section *section, const char *key) {
    Words lines = {0};
    EACH (entry, section->entries)
        if (equal(entry->key, key))
            PUSH(lines, entry->value);
    return lines;
}

Words section_words(const Section *section, const char *key) {
    Words words = {0};
    if (!split_command(join(section_lines(section, key), " "), &words))
        section_fail(section, key, "a quote in '%s' is not closed", key);
    return words;
}

Words section_names(const Section *section, const char *key) {
    return split(lower_case(join(section_lines(section, key), " ")), " \t,");
}

double section_number(const Section *section, const char *key, double fallback, double high) {
    const char *value = section_text(section, key);
    double number = fallback;
    if (value && !parse_number(value, 0, high, &number))
        section_fail(section, key, "'%s' takes a number from 0 to %g, not '%s'", key, high, value);
    return number;
}

const char *section_choice(const Section *section, const char *key, const char *choices) {
    const Words valid = split(choices, " ");
    const char *value = lower_case(or_else(section_text(section, key), valid.at[0]));
    if (!words_have(valid, value))
        section_fail(section, key, "unknown %s '%s'; choose from: %s", key, value, join(valid, ", "));
    return value;
}

bool section_flag(const Section *section, const char *key) {
    return equal(section_choice(section, key, "no yes"), "yes");
}
