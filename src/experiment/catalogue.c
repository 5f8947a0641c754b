/* The experiments on disk: one folder each, with an experiment.ini. */
#include "experiment/session.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

static const Kind *const kinds[] = {&footprint_kind, &hide_kind, &timing_kind, &steps_kind};

static const Kind *kind_of(const Section *section) {
    Words names = {0};
    for (size_t i = 0; i < COUNT(kinds); i++)
        PUSH(names, kinds[i]->name);
    section_require(section, "kind");
    const char *name = section_choice(section, "kind", join(names, " "));
    size_t index = 0;
    while (index + 1 < COUNT(kinds) && !equal(kinds[index]->name, name))
        index++;
    return kinds[index];
}

static Experiment read_experiment(const char *path, bool quick) {
    Manifest manifest = manifest_read(path);
    manifest_choose_size(&manifest, quick);
    if (!manifest.count || !equal(manifest.at[0].type, "experiment"))
        fail("%s:%zu: the first section must be [experiment]", path,
             manifest.count ? manifest.at[0].line : 1);
    const Section *head = manifest.at;
    section_allow(head, "kind question order workload", "");
    return (Experiment){.name = base_name(folder_of(path)),
                        .folder = folder_of(path),
                        .question = section_require(head, "question"),
                        .workload = section_choice(head, "workload", "own user any"),
                        .kind = kind_of(head),
                        .sections = {.at = manifest.at + 1, .count = manifest.count - 1},
                        .order = section_number(head, "order", 1000, 1000)};
}

static int by_order(const void *a, const void *b) {
    const Experiment *first = a, *second = b;
    return first->order != second->order ? (first->order > second->order ? 1 : -1)
                                         : strcmp(first->name, second->name);
}

Experiments experiments_read(bool quick) {
    const Words paths = find_paths(experiments_folder(), "*/experiment.ini");
    Experiments experiments = {0};
    EACH (path, paths)
        PUSH(experiments, read_experiment(*path, quick));
    if (!experiments.count)
        fail("%s holds no experiment", experiments_folder());
    qsort(experiments.at, experiments.count, sizeof *experiments.at, by_order);
    return experiments;
}
