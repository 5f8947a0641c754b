#include "build/receipt.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_LINE "linklab receipt 1"
#define LAST_LINE "end"

enum { MAX_RECEIPT_BYTES = 16 << 20 };

void receipt_write(const char *path, const Receipt *receipt) {
    Text text = {0};
    text_add(&text, FIRST_LINE "\n");
    text_add(&text, "folder %s\n", receipt->folder);
    text_add(&text, "product %s\n", receipt->product_stamp);
    text_add(&text, "identity %s\n", receipt->identity);
    text_add(&text, "tools %s\n", receipt->tools);
    text_add(&text, "maker %s\n", receipt->maker);
    text_add(&text, "milliseconds %.3f\n", receipt->milliseconds);
    EACH (file, receipt->files)
        text_add(&text, "read %s %s %s\n", file->change_stamp, file->copy_stamp, file->path);
    text_add(&text, LAST_LINE "\n");
    write_file(path, text_of(text));
}

/* Takes one field off the front of `rest`, in place. */
static char *next_field(char **rest, const char *separator) {
    static char nothing[] = "";
    char *field = strsep(rest, separator);
    return field ? field : nothing;
}

static const char *next_value(char **rest, const char *key) {
    char *line = next_field(rest, "\n");
    return equal(next_field(&line, " "), key) ? line : NULL;
}

bool receipt_read(const char *path, Receipt *receipt) {
    char *rest = read_file(path, MAX_RECEIPT_BYTES).at;
    if (!equal(next_field(&rest, "\n"), FIRST_LINE))
        return false;
    *receipt = (Receipt){0};
    receipt->folder = next_value(&rest, "folder");
    receipt->product_stamp = next_value(&rest, "product");
    receipt->identity = next_value(&rest, "identity");
    receipt->tools = next_value(&rest, "tools");
    receipt->maker = next_value(&rest, "maker");
    receipt->milliseconds = strtod(or_else(next_value(&rest, "milliseconds"), "0"), NULL);
    while (rest && starts_with(rest, "read ")) {
        char *line = next_field(&rest, "\n") + strlen("read ");
        FileRead file = {0};
        file.change_stamp = next_field(&line, " ");
        file.copy_stamp = next_field(&line, " ");
        file.path = or_else(line, "");
        PUSH(receipt->files, file);
    }
    return receipt->folder && receipt->identity && equal(rest, LAST_LINE "\n");
}
