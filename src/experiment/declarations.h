/* The [metric], [headline] and [figure] sections of manifests. A run stores them, so its reports
 * need no manifest and know no experiment by name. docs/extending.md has the keys. */
#pragma once

#include "experiment/session.h"

/* Those of metrics.ini, and then each experiment's own. Fails on a bad section. */
Metrics metrics_read(Experiments experiments);

/* Fails at the section's `key` unless each name there is a declared metric, with or without a case. */
void require_metrics(Metrics metrics, const Section *section, const char *key);

/* Fails on a bad [headline] or [figure]. */
void declarations_check(const Session *session, const Experiment *experiment);

/* Adds the experiment itself, its headlines and its figures to the session's run. */
void declarations_store(Session *session, const Experiment *experiment);
