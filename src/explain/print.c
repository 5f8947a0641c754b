#include "explain/survey.h"

#include "base/files.h"
#include "base/privacy.h"

#include <string.h>
#include <unistd.h>

/* Before each folder the loader tries its subfolders for this processor. */
static bool is_absent_subfolder(const Request *request, const Attempt *attempt) {
    const Words names =
        WORDS("glibc-hwcaps", "tls", "haswell", "xeon_phi", "avx512_1", "x86_64", "aarch64", "atomics");
    for (const Attempt *later = attempt + 1; later < request->attempts.at + request->attempts.count;
         later++) {
        const char *folder = path_join(folder_of(later->path), "");
        if (later->rule == attempt->rule && starts_with(attempt->path, folder) &&
            access(attempt->path, F_OK) != 0 &&
            words_have(names, split(attempt->path + strlen(folder), "/").at[0]))
            return true;
    }
    return false;
}

static void add_attempts(Text *text, const Process *process, const Request *request, bool every_path) {
    size_t folded = 0;
    EACH (attempt, request->attempts) {
        if (!every_path && is_absent_subfolder(request, attempt)) {
            folded++;
            continue;
        }
        const char *state = attempt->hidden ? "hidden"
                            : access(attempt->path, F_OK) == 0
                                ? or_else(dynamic_of(attempt->path)->problem, "refused")
                                : "absent";
        text_add(text, "      tried %s (%s): %s\n", attempt->path, rule_text(process, request, attempt),
                 state);
    }
    if (folded)
        text_add(text, "      and %zu absent hwcaps subfolders of these (--all lists them)\n", folded);
}

static const char *describe_process(const Process *process, bool every_path) {
    Text text = {0};
    Words seen = {0};
    text_add(&text, "%s%s\n", process->program, process->started ? "" : " (never started)");
    EACH (request, process->requests) {
        const char *asker = format("%s by %s",
                                   is_needed(request)     ? "needed"
                                   : request->after_start ? "opened"
                                                          : "preloaded",
                                   base_name(request->requester));
        const char *line =
            request->served
                ? format("  %s => %s (by %s; %s%s)\n", request->name, with_target(request->served),
                         served_rule_text(process, request), asker,
                         request->unfinished && dynamic_of(request->served)->has_relro ? "; its dlopen FAILED"
                                                                                       : "")
                : format("  %s => NOT LOADED (%s)\n", request->name, asker);
        if (words_have(seen, line))
            continue;
        PUSH(seen, line);
        text_add(&text, "%s", line);
        if (!request->served)
            add_attempts(&text, process, request, every_path);
    }
    return text.at;
}

static void add_finding_text(Text *text, const Finding *finding) {
    static const char *const labels[] = {
        [CERTAIN] = "Cause", [POSSIBLE] = "Likely cause", [HARMLESS] = "Note"};
    text_add(text, "\n%s: %s\n", labels[finding->certainty], finding->cause);
    EACH (file, finding->files)
        text_add(text, "    %s\n", *file);
    if (finding->certainty == HARMLESS)
        return;
    text_add(text, "Fix:\n");
    EACH (fix, finding->fixes)
        text_add(text, "    %s\n", *fix);
}

static const char *conclusion(const Audit *audit, size_t faults) {
    if (faults)
        return format("%zu fault%s found.", faults, plural(faults));
    if (!audit_saw_everything(audit))
        return "No loading fault found in the part that was watched; the rest is unknown.";
    if (outcome_ok(&audit->outcome) || audit->outcome.interrupted)
        return "No loading fault found.";
    return "No loading fault found, so the cause lies elsewhere.";
}

size_t explain_print(FILE *out, const Audit *audit, Findings findings, bool every_path) {
    Words processes = {0};
    EACH (process, audit->processes)
        words_add_once(&processes, describe_process(process, every_path));
    Text text = {0};
    text_add(&text, "%s", join(processes, "\n"));
    size_t faults = 0;
    EACH (finding, findings)
        if (finding->certainty == HARMLESS)
            add_finding_text(&text, finding);
    EACH (finding, findings)
        if (finding->certainty != HARMLESS) {
            add_finding_text(&text, finding);
            faults++;
        }
    if (!audit_saw_everything(audit))
        text_add(&text, "\nIncomplete: %s.\n", audit_gap_text(audit));
    text_add(&text, "\nThe command ended: %s. %s\n", outcome_text(&audit->outcome, false),
             conclusion(audit, faults));
    fputs(scrubbed(text.at), out);
    return faults;
}
