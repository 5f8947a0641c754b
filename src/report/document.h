/* A report as blocks of plain text. Each renderer escapes for its own medium, so nothing that
 * builds a document ever writes markup. */
#pragma once

#include "base/text.h"

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_PARAGRAPH,
    BLOCK_WARNING,
    BLOCK_LIST,
    BLOCK_CODE,
    BLOCK_TABLE,
    BLOCK_FIGURE
} BlockKind;

typedef LIST(Words) Table; /* the first row is the header */

typedef struct {
    BlockKind kind;
    bool detail;      /* left out of the terminal, and the first to go from long Markdown */
    const char *text; /* a figure's caption */
    Words items;
    Table table;
    const char *file, *svg; /* a figure */
} Block;

typedef struct {
    LIST(Block) blocks;
    bool in_detail; /* marks the blocks added from now on */
} Document;

void add_text(Document *document, BlockKind kind, const char *text);
void add_list(Document *document, Words items);

/* Drops empty columns, and the whole table if it has no rows. */
void add_table(Document *document, Table table);
void add_figure(Document *document, const char *caption, const char *file, const char *svg);
bool column_is_numeric(Table table, size_t column);

/* A `width` of 0 never wraps. */
const char *render_terminal(const Document *document, size_t width, bool colour);
const char *render_markdown(const Document *document);
const char *render_html(const Document *document);
const char *xml_text(const char *text);
