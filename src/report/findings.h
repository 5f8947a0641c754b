/* What a run found, in sentences that can be quoted alone. They are about its first toolkit. */
#pragma once

#include "report/rows.h"

/* The rows that a headline is about; any may be NULL. */
typedef struct {
    const Row *baseline, *rival, *control;
} HeadlineRows;

HeadlineRows headline_rows(const Results *results, const Headline *headline);

/* What sets a rival apart from its baseline: "static", or "shared, one-queue". */
const char *rival_name(const Row *rival, const Row *baseline);

Words findings_of(const Results *results);

/* The GPU, the toolkits, the machine and the date. */
const char *setting_text(const Setting *setting);

/* "static-fast with huge-pages" */
const char *recipe_name(const Recipe *recipe);

/* What it gains, from the rounds that confirmed it, and whatever was measured to get slower. */
const char *recipe_sentence(const Results *results, const Recipe *recipe);
bool recipe_was_confirmed(const Results *results, const Recipe *recipe);
