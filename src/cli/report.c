#include "cli/cli.h"

#include "base/bounds.h"

#include <stdio.h>

static const Option options[] = {
    FORMAT_OPTION, {"write", NULL, "make the reports and figures in each run's folder again"}, {0}};

static int report(const Arguments *arguments) {
    const Format chosen = option_format(arguments);
    Words folders = arguments->operands;
    words_extend(&folders, arguments->command);
    if (!folders.count || folders.count > MAX_RUNS || (chosen == FORMAT_JUNIT && folders.count > 1))
        fail("report takes 1 to %d run folders, and only one for junit", MAX_RUNS);
    ResultsList runs = {0};
    EACH (folder, folders) {
        Results results = results_of(run_open(*folder));
        EACH (earlier, runs)
            if (equal(earlier->name, results.name))
                results.name = format("%s (%zu)", results.name, runs.count + 1);
        PUSH(runs, results);
    }
    if (!option_text(arguments, "write"))
        fputs(report_runs(runs, chosen), stdout);
    else
        EACH (results, runs)
            report_write(results);
    return 0;
}

const Command report_command = {
    "report", "RUN... [OPTION...]", "Tabulate saved runs; several stand side by side.", options,
    report,   .supervised = false};
