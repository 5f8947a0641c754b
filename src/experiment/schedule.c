#include "experiment/schedule.h"

#include "gate/verdict.h"
#include "stats/random.h"

#include <math.h>

/* More than any report gates, so a row that stops here as worse is also reported as worse. */
enum { MOST_GATED_ROWS = 10000 };

static size_t first_look(const Schedule *schedule) {
    return (size_t)schedule->looks.at[0];
}

static size_t last_look(const Schedule *schedule) {
    return (size_t)schedule->looks.at[schedule->looks.count - 1];
}

bool schedule_looks_after(const Schedule *schedule, size_t rounds) {
    EACH (look, schedule->looks)
        if (*look == (double)rounds)
            return true;
    return false;
}

/* A round that was cut short stays short: its other half would be no pair. */
void schedule_begin(Schedule *schedule) {
    schedule->rounds = 0;
    EACH (entrant, schedule->entrants)
        if (entrant->cell->rounds > schedule->rounds)
            schedule->rounds = entrant->cell->rounds;
    EACH (entrant, schedule->entrants) {
        const bool had_left =
            schedule->rounds > first_look(schedule) && entrant->cell->rounds + 1 < schedule->rounds;
        entrant->active = !entrant->cell->failure && !had_left;
    }
}

static Terms terms_of(const Schedule *schedule, const Cell *cell, const Series *series) {
    return series_terms(schedule->run, cell, series, &schedule->run->setting.margins, MOST_GATED_ROWS);
}

/* Whether more rounds could still change what is said of one series. */
typedef bool Question(const Schedule *schedule, const Entrant *entrant, const Series *series);

static bool verdict_is_open(const Schedule *schedule, const Entrant *entrant, const Series *series) {
    return schedule->entrants.at[entrant->baseline].active &&
           names_series(entrant->cell->plan.watch, series) &&
           series_standing(schedule->run, entrant->cell, series).verdict == VERDICT_INCONCLUSIVE;
}

static bool has_counterpart(const Schedule *schedule, const Entrant *entrant) {
    const Entrant *counterpart = &schedule->entrants.at[entrant->counterpart];
    return counterpart != entrant && counterpart->active && entrant->cell->plan.role == CELL_CONTENDER;
}

static bool gate_is_open(const Schedule *schedule, const Entrant *entrant, const Series *series) {
    const Series *old = cell_series(schedule->entrants.at[entrant->counterpart].cell, series->key);
    return has_counterpart(schedule, entrant) && old && is_gated(entrant->cell, series) &&
           rule_paired(old, series, terms_of(schedule, entrant->cell, series)).ruling == RULING_UNDECIDED;
}

/* A run of one toolkit is gated later, against another run, when no more rounds can be had. */
static bool lacks_precision(const Schedule *schedule, const Entrant *entrant, const Series *series) {
    const Cell *cell = entrant->cell;
    return schedule->run->setting.toolkits.count <= 1 && is_gated(cell, series) &&
           !rule_has_precision(series_gauged(schedule->run, cell, series), terms_of(schedule, cell, series));
}

/* Between looks no samples are read, so every question stays open. */
static bool is_open(const Schedule *schedule, const Entrant *entrant, Question *question) {
    if (!schedule_looks_after(schedule, schedule->rounds))
        return true;
    EACH (series, entrant->cell->series)
        if (question(schedule, entrant, series))
            return true;
    return false;
}

bool schedule_wants_series(const Schedule *schedule, const char *key) {
    SCRATCH_SCOPE;
    EACH (entrant, schedule->entrants) {
        const Series *series = entrant->active ? cell_series(entrant->cell, key) : NULL;
        if (series && (verdict_is_open(schedule, entrant, series) ||
                       gate_is_open(schedule, entrant, series) || lacks_precision(schedule, entrant, series)))
            return true;
    }
    return false;
}

static bool has_active_focus(const Schedule *schedule) {
    EACH (entrant, schedule->entrants)
        if (entrant->active && entrant->focus)
            return true;
    return false;
}

/* Marks both sides of every question that is still open. */
static void mark_open_questions(const Schedule *schedule, double seconds_spent, bool *needed) {
    const bool only_focus = seconds_spent > schedule->seconds / 4 && has_active_focus(schedule);
    /* The second half of the time is for verdicts that are open now. */
    const bool seeks_precision = seconds_spent <= schedule->seconds / 2;
    for (size_t i = 0; i < schedule->entrants.count; i++) {
        const Entrant *entrant = &schedule->entrants.at[i];
        if (!entrant->active || entrant->cell->plan.role == CELL_GAUGE)
            continue;
        if (entrant->focus || !only_focus)
            needed[i] |= is_open(schedule, entrant, verdict_is_open) ||
                         (seeks_precision && is_open(schedule, entrant, lacks_precision));
        if (has_counterpart(schedule, entrant) && is_open(schedule, entrant, gate_is_open)) {
            needed[i] = true;
            needed[entrant->counterpart] = true;
        }
    }
}

/* A baseline runs beside all that is compared with it, a control beside its baseline, and the gauge
 * beside everything. */
static void mark_companions(const Schedule *schedule, bool *needed) {
    bool any_needed = false;
    for (size_t i = 0; i < schedule->entrants.count; i++) {
        needed[schedule->entrants.at[i].baseline] |= needed[i];
        any_needed |= needed[i];
    }
    for (size_t i = 0; i < schedule->entrants.count; i++) {
        const Entrant *entrant = &schedule->entrants.at[i];
        const CellRole role = entrant->cell->plan.role;
        if (role == CELL_GAUGE)
            needed[i] = any_needed;
        else if (role == CELL_CONTROL || entrant->focus)
            needed[i] |= needed[entrant->baseline];
    }
}

static void dismiss_unneeded(Schedule *schedule, double seconds_spent) {
    SCRATCH_SCOPE;
    bool *needed = allocate(schedule->entrants.count, sizeof *needed);
    mark_open_questions(schedule, seconds_spent, needed);
    mark_companions(schedule, needed);
    for (size_t i = 0; i < schedule->entrants.count; i++)
        schedule->entrants.at[i].active &= needed[i];
}

static Round shuffled_round(const Schedule *schedule) {
    Round round = {.number = schedule->rounds};
    uint64_t random = hash_bytes(schedule->seed, &round.number, sizeof round.number);
    bool has_work = false;
    for (size_t i = 0; i < schedule->entrants.count; i++) {
        if (!schedule->entrants.at[i].active)
            continue;
        has_work |= schedule->entrants.at[i].cell->plan.role != CELL_GAUGE;
        const size_t place = random_next(&random) % (round.order.count + 1);
        PUSH(round.order, i);
        round.order.at[round.order.count - 1] = round.order.at[place];
        round.order.at[place] = i;
    }
    return has_work ? round : (Round){0};
}

Round schedule_next(Schedule *schedule, double seconds_spent) {
    const size_t least = schedule->least ? schedule->least : first_look(schedule);
    if (schedule->rounds >= last_look(schedule) ||
        (schedule->rounds >= least && seconds_spent > schedule->seconds))
        return (Round){0};
    EACH (entrant, schedule->entrants)
        entrant->active &= !entrant->cell->failure;
    if (schedule->rounds >= first_look(schedule))
        dismiss_unneeded(schedule, seconds_spent);
    const Round round = shuffled_round(schedule);
    schedule->rounds += round.order.count > 0;
    return round;
}

double schedule_seconds_left(const Schedule *schedule, double seconds_spent) {
    const double by_budget = fmax(0, schedule->seconds - seconds_spent);
    if (schedule->rounds < 2)
        return by_budget;
    const double per_round = seconds_spent / (double)(schedule->rounds - 1);
    return fmin(by_budget, per_round * (double)(last_look(schedule) - schedule->rounds + 1));
}
