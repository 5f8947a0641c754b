#include "experiment/catalogue.h"

#include "base/files.h"
#include "build/linkage.h"

#include <stdlib.h>
#include <string.h>

static const Kind *const kinds[] = {&footprint_kind, &hide_kind,     &timing_kind, &steps_kind,
                                    &gemm_kind,      &programs_kind, &choice_kind};

static const Kind *kind_of(const Section *head) {
    Words names = {0};
    for (size_t i = 0; i < COUNT(kinds); i++)
        PUSH(names, kinds[i]->name);
    section_require(head, "kind");
    return kinds[section_option(head, "kind", names.at)];
}

static Audience audience_of(const Section *head) {
    static const char *const names[] = {"own", "user", "any", NULL};
    static const Audience audiences[] = {AUDIENCE_OWN, AUDIENCE_USER, AUDIENCE_ANY};
    return audiences[section_option(head, "workload", names)];
}

static Experiment read_experiment(const char *path, bool quick) {
    Manifest manifest = manifest_read(path);
    manifest_choose_size(&manifest, quick);
    if (!manifest.count || !equal(manifest.at[0].type, "experiment"))
        fail("%s:%zu: the first section must be [experiment]", path,
             manifest.count ? manifest.at[0].line : 1);
    const Section *head = manifest.at;
    section_allow(head, "kind question order workload tables", "");
    Experiment experiment = {.name = base_name(folder_of(path)),
                             .folder = folder_of(path),
                             .question = section_require(head, "question"),
                             .audience = audience_of(head),
                             .kind = kind_of(head),
                             .head = head,
                             .order = section_number(head, "order", 1000, 1000)};
    const Words declaring = WORDS("metric", "headline", "figure");
    for (const Section *section = head + 1; section < manifest.at + manifest.count; section++) {
        Manifest *part =
            words_have(declaring, section->type) ? &experiment.declarations : &experiment.sections;
        PUSH(*part, *section);
    }
    return experiment;
}

static int by_order(const void *a, const void *b) {
    const Experiment *first = a;
    const Experiment *second = b;
    if (first->order != second->order)
        return first->order < second->order ? -1 : 1;
    return strcmp(first->name, second->name);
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

const Section *section_named(const Experiment *experiment, const char *type, const char *name) {
    EACH (section, experiment->sections)
        if (equal(section->type, type) && equal(section->name, name))
            return section;
    return NULL;
}

const Section *require_named(const Experiment *experiment, const Section *from, const char *key,
                             const char *type, const char *name) {
    const Section *found = section_named(experiment, type, name);
    Words names = {0};
    EACH (section, experiment->sections)
        if (equal(section->type, type))
            PUSH(names, section->name);
    if (!found)
        section_fail(from, key, "unknown %s '%s'; choose from: %s", type, name,
                     or_else(join(names, ", "), "(none)"));
    return found;
}
