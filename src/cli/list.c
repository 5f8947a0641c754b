#include "cli/cli.h"

#include <stdio.h>

static const Option options[] = {{"plain", NULL, "one tab-separated line an item, for scripts"}, {0}};

static Table experiments(void) {
    const Experiments all = experiments_read(false);
    Table table = {0};
    PUSH(table, WORDS("experiment", "question"));
    EACH (experiment, all)
        PUSH(table, WORDS(experiment->name,
                          format("%s%s", experiment->question,
                                 experiment->audience == AUDIENCE_USER ? " (with --workload)" : "")));
    return table;
}

static Table linkages(void) {
    const Linkages all = linkages_read();
    Table table = {0};
    PUSH(table, WORDS("linkage", "used in", "what it is"));
    EACH (linkage, all)
        PUSH(table, WORDS(linkage->name, linkage->standard ? "all" : "tuning", linkage->summary));
    return table;
}

static Table toolkits(void) {
    const Toolkits all = toolkits_found();
    Table table = {0};
    PUSH(table, WORDS("toolkit", "cuBLAS", "libraries", "layout", "folder"));
    EACH (toolkit, all)
        PUSH(table, WORDS(toolkit->version, toolkit->cublas_version,
                          toolkit_is_complete(toolkit) ? "complete" : "shared only", toolkit->layout,
                          toolkit->root));
    return table;
}

static int list(const Arguments *arguments) {
    static const struct {
        const char *name;
        Table (*make)(void);
    } subjects[] = {{"experiments", experiments}, {"linkages", linkages}, {"toolkits", toolkits}};
    EACH (operand, arguments->operands)
        if (!words_have(WORDS("experiments", "linkages", "toolkits"), *operand))
            fail("cannot list '%s'; choose from: experiments, linkages, toolkits", *operand);
    Document document = {0};
    for (size_t i = 0; i < COUNT(subjects); i++) {
        if (arguments->operands.count && !words_have(arguments->operands, subjects[i].name))
            continue;
        const Table table = subjects[i].make();
        for (size_t row = 1; option_text(arguments, "plain") && row < table.count; row++)
            puts(join(table.at[row], "\t"));
        add_table(&document, table);
        if (table.count == 1)
            add_text(&document, BLOCK_PARAGRAPH, "No CUDA toolkit was found; fetch one with: make toolkits");
    }
    if (!option_text(arguments, "plain"))
        fputs(terminal_text(&document), stdout);
    return 0;
}

const Command list_command = {"list",
                              "[experiments|linkages|toolkits]",
                              "Show the experiments, the linkages and the toolkits found.",
                              options,
                              list,
                              .supervised = false};
