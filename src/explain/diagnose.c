#include "explain/survey.h"

static bool is_repeat(Findings kept, const Finding *finding) {
    EACH (earlier, kept)
        if (equal(earlier->cause, finding->cause) &&
            equal(join(earlier->files, ""), join(finding->files, "")))
            return true;
    return false;
}

/* Whether a certain finding already names the same files. */
static bool is_covered(Findings all, const Finding *finding) {
    EACH (other, all)
        if (other->certainty == CERTAIN && finding->certainty != CERTAIN && finding->files.count &&
            words_have(other->files, finding->files.at[0]))
            return true;
    return false;
}

Findings diagnose(const Audit *audit) {
    Findings all = {0}, kept = {0};
    const bool failed =
        !outcome_ok(&audit->outcome) && !audit->outcome.interrupted && !audit_hiding_in_doubt(audit);
    EACH (process, audit->processes) {
        const Case subject = {process, &audit->outcome, failed, audit->request_count, &all};
        EACH (request, process->requests)
            (request->served ? check_choice : check_missing)(&subject, request);
        check_binding(&subject);
    }
    bool explained = !failed;
    EACH (finding, all)
        explained |= finding->certainty == CERTAIN;
    EACH (finding, all) {
        if (finding->certainty == POSSIBLE && explained)
            finding->certainty = HARMLESS;
        if (!is_repeat(kept, finding) && !is_covered(all, finding))
            PUSH(kept, *finding);
    }
    return kept;
}
