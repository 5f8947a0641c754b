/* The gate's changes as sentences and tables. */
#pragma once

#include "gate/gate.h"
#include "report/document.h"

/* "pass", "undecided" or "regression" */
const char *gate_word(Changes changes);

/* "Gate: pass, with no regression among ..." */
const char *gate_sentence(Changes changes);

/* A table for each ruling, the worst first. */
void add_changes(Document *document, Changes changes);
