#include "gemm/cases_file.h"

#include "base/files.h"
#include "gemm/table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <regex.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_FILE_MIB = 8, MAX_LINES_ABOVE_HEADER = 50 };

typedef struct {
    const char *name;
    size_t offset;
    const char *words; /* blank-separated, for the values from 0 on; NULL for a number */
    int64_t low, high;
    bool required;
    bool blank_if_usual;
} Column;

#define FIELD(member) offsetof(GemmCase, member)

static const Column columns[] = {
    {"type", FIELD(type), .words = "f64 f32 tf32 f16 bf16 fp8 int8", .required = true},
    {"transa", FIELD(transa), .words = "N T"},
    {"transb", FIELD(transb), .words = "N T"},
    {"m", FIELD(m), .low = 1, .high = INT32_MAX, .required = true},
    {"n", FIELD(n), .low = 1, .high = INT32_MAX, .required = true},
    {"k", FIELD(k), .low = 1, .high = INT32_MAX, .required = true},
    {"batch", FIELD(batch), .low = 1, .high = INT32_MAX},
    {"calls", FIELD(calls), .low = 0, .high = MAX_GEMM_COUNT},
    {"out", FIELD(out), .words = "f64 f32 tf32 f16 bf16 fp8 int8 int32", .blank_if_usual = true},
    {"api", FIELD(entry), .words = "classic ex lt", .blank_if_usual = true},
    {"beta", FIELD(beta), .low = 0, .high = 1},
    {"bias", FIELD(bias), .low = 0, .high = 1},
    {"lda", FIELD(ld[OPERAND_A]), .low = 1, .high = INT32_MAX, .blank_if_usual = true},
    {"ldb", FIELD(ld[OPERAND_B]), .low = 1, .high = INT32_MAX, .blank_if_usual = true},
    {"ldc", FIELD(ld[OPERAND_C]), .low = 1, .high = INT32_MAX, .blank_if_usual = true},
    {"stridea", FIELD(stride[OPERAND_A]), .low = 0, .high = MAX_GEMM_COUNT, .blank_if_usual = true},
    {"strideb", FIELD(stride[OPERAND_B]), .low = 0, .high = MAX_GEMM_COUNT, .blank_if_usual = true},
    {"stridec", FIELD(stride[OPERAND_C]), .low = 0, .high = MAX_GEMM_COUNT, .blank_if_usual = true},
    {"workspace", FIELD(workspace), .low = 0, .high = MAX_WORKSPACE, .blank_if_usual = true},
};

/* For each field of a row, its column, or NULL if it is ignored. */
typedef LIST(const Column *) Header;

static int64_t *field_of(GemmCase *product, const Column *column) {
    return (int64_t *)((char *)product + column->offset);
}

/* "Trans A" and "trans_a" are "transa". */
static const Column *column_named(const char *title) {
    const char *name = join(split(lower_case(title), " _-"), "");
    for (size_t i = 0; i < COUNT(columns); i++)
        if (equal(columns[i].name, name))
            return &columns[i];
    return NULL;
}

static size_t known_titles(Words row) {
    size_t count = 0;
    EACH (title, row)
        count += column_named(*title) != NULL;
    return count;
}

/* The header is the early row, under any separator, that names the most columns. Leaves `found` after it. */
static Words find_header(const char *text, TableReader *found) {
    Words header = {0};
    for (const char *separator = ",;\t|"; *separator; separator++) {
        TableReader reader = {.at = text, .separator = *separator};
        while (*reader.at && reader.line <= MAX_LINES_ABOVE_HEADER) {
            const Words row = table_next_row(&reader);
            if (known_titles(row) > known_titles(header)) {
                header = row;
                *found = reader;
            }
        }
    }
    return header;
}

static size_t times_named(Header header, const Column *column) {
    size_t count = 0;
    EACH (entry, header)
        count += *entry == column;
    return count;
}

static const char *read_header(Words titles, Header *header, Words *ignored) {
    EACH (title, titles) {
        const Column *column = column_named(*title);
        PUSH(*header, column);
        if (!column && **title && !equal(lower_case(*title), "note"))
            PUSH(*ignored, *title);
    }
    for (const Column *column = columns; column < columns + COUNT(columns); column++) {
        if (column->required && !times_named(*header, column))
            return format("the header has no column '%s'; type, m, n and k are required", column->name);
        if (times_named(*header, column) > 1)
            return format("the header has the column '%s' twice", column->name);
    }
    return NULL;
}

typedef struct {
    regex_t plain, grouped, scientific;
} NumberForms;

/* "4.096E+03" shows every digit of its number. "1.05E+06" may have been 1048576. */
static const char *scientific_digits(const char *text) {
    const Words parts = split(text, ".,eE+");
    const size_t exponent = strtoul(parts.at[2], NULL, 10);
    if (strlen(parts.at[1]) < exponent || parts.at[1][exponent + strspn(parts.at[1] + exponent, "0")])
        return NULL;
    return format("%s%.*s", parts.at[0], (int)exponent, parts.at[1]);
}

/* No value has a fraction, so "4,096", "4.096" and "4 096" can only be 4096. But "64.000" has two readings.
 */
static const char *read_number(const NumberForms *forms, const Column *column, const char *text,
                               int64_t *value) {
    const char *spaced = replaced(replaced(text, "\xe2\x80\xaf", " "), "\xe2\x80\x99", "'");
    const Words groups = split(spaced, ".,' ");
    const bool is_plain = regexec(&forms->plain, spaced, 0, NULL, 0) == 0;
    const bool is_grouped = regexec(&forms->grouped, spaced, 0, NULL, 0) == 0;
    if (is_plain && is_grouped)
        return format("%s is '%s', which may mean %s or %s000; write it with digits alone", column->name,
                      text, groups.at[0], groups.at[0]);
    const char *digits = NULL;
    if (is_plain)
        digits = groups.at[0];
    else if (is_grouped)
        digits = join(groups, "");
    else if (regexec(&forms->scientific, text, 0, NULL, 0) == 0)
        digits = scientific_digits(text);
    double number = 0;
    if (!digits || !parse_number(digits, (double)column->low, (double)column->high, &number))
        return format("%s is '%.40s', not a whole number from %" PRId64 " to %" PRId64 " in digits",
                      column->name, text, column->low, column->high);
    *value = (int64_t)number;
    return NULL;
}

static const char *read_word(const Column *column, const char *text, int64_t *value) {
    const Words choices = split(column->words, " ");
    for (size_t i = 0; i < choices.count; i++)
        if (strcasecmp(choices.at[i], text) == 0) {
            *value = (int64_t)i;
            return NULL;
        }
    return format("%s is '%.40s'; choose from: %s", column->name, text, join(choices, ", "));
}

static const char *read_row(const NumberForms *forms, Header header, Words row, GemmCase *product) {
    *product = case_blank();
    for (size_t i = header.count; i < row.count; i++)
        if (*row.at[i])
            return format("the row has %zu fields, but the header has %zu", row.count, header.count);
    for (size_t i = 0; i < header.count; i++) {
        const Column *column = header.at[i];
        const char *text = i < row.count ? row.at[i] : "";
        if (column && !*text && column->required)
            return format("%s is empty", column->name);
        if (!column || !*text)
            continue;
        const char *problem = column->words ? read_word(column, text, field_of(product, column))
                                            : read_number(forms, column, text, field_of(product, column));
        if (problem)
            return problem;
    }
    return case_complete(product);
}

/* Empty rows and comments say nothing; nor does a header that came along when files were joined. */
static bool is_filler(Words row, Words titles) {
    const char *all = join(row, "");
    const bool is_comment = *all == '#' && equal(all, row.at[0]);
    return !*all || is_comment || equal(all, join(titles, ""));
}

static const char *read_rows(const NumberForms *forms, TableReader *reader, Words titles, CasesFile *result) {
    Header header = {0};
    const char *problem = read_header(titles, &header, &result->ignored);
    CaseTally tally = {0};
    while (!problem && *reader->at) {
        GemmCase product;
        char cause[256] = "";
        {
            SCRATCH_SCOPE;
            const Words row = table_next_row(reader);
            if (reader->open_quote)
                return "a quote is never closed";
            if (is_filler(row, titles))
                continue;
            snprintf(cause, sizeof cause, "%s", or_else(read_row(forms, header, row, &product), ""));
        }
        if (*cause)
            problem = format("%s", cause);
        else if (!tally_add(&tally, &product))
            problem = format("there are more than %d distinct cases", MAX_GEMM_CASES);
    }
    result->cases = tally.cases;
    return problem || tally.cases.count ? problem : "there is no case below the header";
}

const char *cases_parse(const char *file, Text contents, CasesFile *result) {
    const char *text = text_of(contents);
    if (starts_with(text, "PK\3\4"))
        return format("%s is a workbook; save it as CSV", file);
    if (strlen(text) != contents.count)
        return format("%s is UTF-16 or no text at all; save it as CSV in UTF-8", file);
    TableReader reader = {0};
    const Words titles = find_header(replaced(text, "\xef\xbb\xbf", ""), &reader);
    if (!titles.count)
        return format(
            "%s has no header in its first %d lines; it needs the columns type, m, n and k, with commas, "
            "semicolons or tabs between",
            file, MAX_LINES_ABOVE_HEADER);
    NumberForms forms;
    regcomp(&forms.plain, "^[0-9]+([.,]0+)?$", REG_EXTENDED | REG_NOSUB);
    regcomp(&forms.grouped, "^[1-9][0-9]{0,2}((,[0-9]{3})+|(\\.[0-9]{3})+|([' ][0-9]{3})+)$",
            REG_EXTENDED | REG_NOSUB);
    regcomp(&forms.scientific, "^[0-9][.,][0-9]+[eE][+]?[0-9]{1,2}$", REG_EXTENDED | REG_NOSUB);
    const char *problem = read_rows(&forms, &reader, titles, result);
    regfree(&forms.plain);
    regfree(&forms.grouped);
    regfree(&forms.scientific);
    return problem ? format("%s:%zu: %s", file, reader.line, problem) : NULL;
}

GemmCases cases_read(const char *file) {
    const Text contents = read_file(file, (size_t)MAX_FILE_MIB << 20);
    if (!contents.at && errno == EFBIG)
        fail("%s is larger than the %d MiB that a cases file may have", file, MAX_FILE_MIB);
    if (!contents.at)
        fail("cannot read %s: %s", file, strerror(errno));
    CasesFile result = {0};
    const char *problem = cases_parse(file, contents, &result);
    if (problem)
        fail("%s", problem);
    if (result.ignored.count)
        say("%s: ignoring the column%s %s", file, plural(result.ignored.count), join(result.ignored, ", "));
    return result.cases;
}

static bool is_usual(GemmCase product, const Column *column) {
    const int64_t value = *field_of(&product, column);
    *field_of(&product, column) = UNSET;
    case_complete(&product);
    return *field_of(&product, column) == value;
}

const char *cases_csv(GemmCases cases) {
    Text csv = {0};
    Words choices[COUNT(columns)];
    for (size_t i = 0; i < COUNT(columns); i++) {
        choices[i] = split(or_else(columns[i].words, ""), " ");
        text_add(&csv, "%s%s", i ? "," : "", columns[i].name);
    }
    EACH (product, cases)
        for (size_t i = 0; i < COUNT(columns); i++) {
            const int64_t value = *field_of(product, &columns[i]);
            text_add(&csv, "%c", i ? ',' : '\n');
            if (columns[i].blank_if_usual && is_usual(*product, &columns[i]))
                continue;
            if (columns[i].words)
                text_add(&csv, "%s", choices[i].at[value]);
            else
                text_add(&csv, "%" PRId64, value);
        }
    text_add(&csv, "\n");
    return csv.at;
}
