#include "experiment/rounds.h"

#include "base/clock.h"
#include "experiment/sample.h"
#include "host/machine.h"
#include "launch/cold.h"
#include "launch/environment.h"
#include "stats/gate.h"
#include "stats/random.h"

#include <math.h>
#include <string.h>

/* More than any report gates, so a row that stops here as worse is also reported as worse. */
enum { MOST_GATED_ROWS = 1000, MOST_PADDING = 4096, LEAST_NEIGHBOUR_MIB = 64 };

static void declare(const Contest *contest, Contender *contender, Run *run) {
    const CellId baseline = contest->contenders.at[contender->baseline].id;
    json_t *plan = record_new("cell", contender->id);
    set_text(plan, "base_linkage", baseline.linkage);
    set_text(plan, "base_variant", baseline.variant);
    set_number(plan, "looks", (double)contest->looks.count);
    json_object_set_new(plan, "watch", words_to_json(contest->watch));
    json_object_set_new(plan, "gate", words_to_json(contest->gate));
    run_append(run, plan);
    contender->cell = run_cell(run, contender->id);
}

static void drop(Contender *contender, Run *run, const char *reason) {
    run_append(run, check_new(contender->id, "runs", "skipped", reason));
    contender->active = false;
}

static json_t *sample_record(const Contest *contest, const Contender *contender, const Sample *sample,
                             size_t round) {
    json_t *record = record_new("sample", contender->id), *metrics = json_object(), *value;
    set_number(record, "round", (double)round);
    const char *key;
    json_object_foreach (sample->messages.values, key, value)
        if (words_have(contest->keep, copy_text(key, strcspn(key, "@"))))
            json_object_set(metrics, key, value);
    if (sample->failure || !json_object_size(metrics)) {
        set_observed(record, "failure",
                     or_else(sample->failure, "it reported none of the experiment's metrics"));
        json_decref(metrics);
        return record;
    }
    json_object_set_new(record, "metrics", metrics);
    set_observed(record, "digest", sample->messages.digest);
    set_observed(record, "throttle", sample->messages.throttle);
    return record;
}

/* An unrecorded launch that fills the page cache and shows which files a cold start must evict. */
static void warm_up(const Contest *contest, Contender *contender, Run *run) {
    Launch request = contender->launch;
    request.output = OUTPUT_KEEP;
    if (contest->cold && contender->program)
        request.environment = environment_with(request.environment, WORDS("LINKLAB_STOP=1"));
    SAMPLE sample = sample_of(launch(&request), contender->program);
    kill_strays(contest->spared);
    if (sample.failure && contest->excuse) {
        drop(contender, run, format("%s (%s)", contest->excuse, sample.failure));
    } else if (sample.failure) {
        run_append(run, sample_record(contest, contender, &sample, contender->cell->rounds));
        contender->active = false;
    } else if (contest->cold && contender->program) {
        contender->cold_files = shipped_files(&sample, contender->program);
        const char *problem = eviction_problem(contender->cold_files);
        if (problem)
            drop(contender, run, problem);
    }
}

static bool needs_warm_up(const Contest *contest, const Contender *contender) {
    for (const Contender *earlier = contest->contenders.at; earlier < contender; earlier++)
        if (earlier->active && contender->program && earlier->program == contender->program)
            return contest->cold;
    return contest->warm_up || contest->cold;
}

/* A program always takes the same memory, so a change is another process coming or going. Asking NVML
 * between launches would wake the driver, whose start is being timed. */
static void note_neighbour(Contender *contender, const Sample *sample, json_t *record) {
    const double in_use = get_number(sample->messages.values, "gpu_memory");
    if (contender->gpu_memory > 0 && fabs(in_use - contender->gpu_memory) >= LEAST_NEIGHBOUR_MIB)
        json_object_set_new(record, "gpu_shared", json_true());
    contender->gpu_memory = in_use;
}

/* Returns NULL if a start that should have been cold was not. */
static json_t *measure(const Contest *contest, Contender *contender, size_t round, uint64_t *random) {
    SCRATCH_SCOPE;
    /* The environment's size shifts the stack, which alone can bias a timing. */
    Launch request = contender->launch;
    request.environment = WORDS(format("LINKLAB_PADDING=%*s", (int)(random_next(random) % MOST_PADDING), ""));
    words_extend(&request.environment, contender->launch.environment);
    evict_files(contender->cold_files);
    SAMPLE sample = sample_of(launch(&request), contender->program);
    kill_strays(contest->spared);
    /* Reads, not major faults, are the test: exec reads a tiny program whole, without any fault. */
    if (contest->cold && !sample.failure && sample.outcome.bytes_read == 0)
        return NULL;
    set_number(sample.messages.values, "major_faults", (double)sample.outcome.major_faults);
    set_number(sample.messages.values, "disk_read", (double)sample.outcome.bytes_read / (1 << 20));
    if (contender == contest->contenders.at && words_have(contest->keep, "pace"))
        set_number(sample.messages.values, "pace", machine_pace());
    json_t *record = sample_record(contest, contender, &sample, round);
    note_neighbour(contender, &sample, record);
    return record;
}

static void play_round(Contest *contest, Run *run, size_t round, size_t *order) {
    uint64_t random = hash_bytes(hash_text(contest->title) ^ contest->seed, &round, sizeof round);
    for (size_t i = 0; i < contest->contenders.count; i++) {
        const size_t other = random_next(&random) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (size_t i = 0; i < contest->contenders.count; i++) {
        Contender *contender = &contest->contenders.at[order[i]];
        if (!contender->active)
            continue;
        json_t *record = measure(contest, contender, round, &random);
        if (record)
            run_append(run, record);
        else
            drop(contender, run,
                 "a cold start read nothing from the disk: another process keeps the files cached");
        contender->active &= !contender->cell->failures;
    }
}

static bool verdict_is_open(const Contest *contest, const Cell *cell, const Cell *baseline) {
    SCRATCH_SCOPE;
    EACH (series, cell->series) {
        const Values ratios = paired_log_ratios(series, cell_series(baseline, series->key));
        if (plan_lists(cell, "watch", series) && ratios.count &&
            ratio_verdict(ratio_interval(ratios.at, ratios.count, (double)contest->looks.count),
                          contest->margins.of[metric_named(series->metric).measure],
                          false) == VERDICT_INCONCLUSIVE)
            return true;
    }
    return false;
}

static bool gate_is_open(const Contest *contest, const Cell *cell, const Cell *counterpart) {
    SCRATCH_SCOPE;
    EACH (series, cell->series) {
        const Values ratios = paired_log_ratios(series, cell_series(counterpart, series->key));
        const Measure measure = metric_named(series->metric).measure;
        if (plan_lists(cell, "gate", series) && ratios.count &&
            gate_outcome(trimmed_mean(ratios.at, ratios.count), measure == MEASURE_RATE,
                         log1p(contest->margins.of[measure]), ALPHA / (double)contest->looks.count,
                         MOST_GATED_ROWS) == GATE_OPEN)
            return true;
    }
    return false;
}

/* Keeps both sides of every comparison that is still open. Between looks no data are read. */
static size_t narrow(Contest *contest, bool at_look, bool time_is_short) {
    Contender *all = contest->contenders.at;
    bool only_focus = false;
    EACH (contender, contest->contenders)
        only_focus |= time_is_short && contender->focus && contender->active;
    bool *needed = allocate(contest->contenders.count, sizeof *needed);
    for (size_t i = 0; i < contest->contenders.count; i++) {
        const size_t baseline = all[i].baseline, counterpart = all[i].counterpart;
        if (all[i].active && i != baseline && all[baseline].active && (all[i].focus || !only_focus) &&
            (!at_look || verdict_is_open(contest, all[i].cell, all[baseline].cell)))
            needed[i] = needed[baseline] = true;
        if (all[i].active && i != counterpart && all[counterpart].active &&
            (!at_look || gate_is_open(contest, all[i].cell, all[counterpart].cell)))
            needed[i] = needed[counterpart] = true;
    }
    size_t remaining = 0;
    for (size_t i = 0; i < contest->contenders.count; i++)
        /* So that the medians quoted side by side come from the same rounds. */
        remaining += all[i].active = needed[i] || (all[i].active && all[i].focus && needed[all[i].baseline]);
    return remaining;
}

/* A round that was cut short stays short: its other half would be no pair. */
static size_t take_up(Contest *contest, Run *run) {
    size_t round = 0;
    EACH (contender, contest->contenders) {
        declare(contest, contender, run);
        round = contender->cell->rounds > round ? contender->cell->rounds : round;
    }
    EACH (contender, contest->contenders) {
        contender->active = !contender->cell->failures &&
                            (contender->cell->rounds + 1 >= round || (double)round <= contest->looks.at[0]);
        if (contender->active && needs_warm_up(contest, contender))
            warm_up(contest, contender, run);
        if (!contender->program && contender->cell->failures)
            return SIZE_MAX;
    }
    return round;
}

void contest_run(Contest *contest, Run *run) {
    const int64_t start = now_ns();
    const double first_look = contest->looks.at[0], last_look = contest->looks.at[contest->looks.count - 1];
    size_t *order = allocate(contest->contenders.count, sizeof *order);
    for (size_t round = take_up(contest, run); (double)round < last_look; round++) {
        const double spent = seconds_since(start);
        bool at_look = false;
        EACH (look, contest->looks)
            at_look |= *look == (double)round;
        if ((double)round >= (contest->least ? contest->least : first_look) && spent > contest->seconds)
            return;
        if ((double)round >= first_look && !narrow(contest, at_look, spent > contest->seconds / 4))
            return;
        const double to_last = round ? spent / (double)round * (last_look - (double)round) : INFINITY;
        progress(contest->title, format("round %zu", round + 1),
                 contest->seconds_after + fmin(to_last, fmax(0, contest->seconds - spent)));
        play_round(contest, run, round, order);
    }
}
