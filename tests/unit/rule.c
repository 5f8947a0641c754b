/* The gate's rule, on simulated machines. */
#include "unit.h"

#include "gate/rule.h"
#include "noise.h"

enum { TRIALS = 400, ROWS = 50, MOST_ROUNDS = 128 };

static const Terms time_terms = {MEASURE_TIME, 0.05, 1, ROWS};

typedef struct {
    size_t of[RULING_COUNT];
} Tally;

static size_t passes(Tally tally) {
    return tally.of[RULING_OK] + tally.of[RULING_BETTER];
}

/* Rounds go on to the next look while the ruling is open, as in a run. */
static Tally paired_trials(double effect, Measure measure) {
    static const size_t looks[] = {16, 32, 64, MOST_ROUNDS};
    const Terms terms = {measure, 0.05, COUNT(looks), ROWS};
    uint64_t seed = 3;
    Tally tally = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        SCRATCH_SCOPE;
        Series old = {0};
        Series new = {0};
        Ruling ruling = RULING_UNDECIDED;
        for (size_t look = 0; look < COUNT(looks) && ruling == RULING_UNDECIDED; look++) {
            while (old.by_round.count < looks[look]) {
                PUSH(old.by_round, exp(noise(&seed)));
                PUSH(new.by_round, effect * exp(noise(&seed)));
            }
            ruling = rule_paired(&old, &new, terms).ruling;
        }
        tally.of[ruling]++;
    }
    return tally;
}

TEST(paired_rounds_pass_no_change_and_catch_a_small_one) {
    assert_in_range(passes(paired_trials(1, MEASURE_TIME)), 0.99 * TRIALS, TRIALS);
    assert_int_equal(paired_trials(1, MEASURE_TIME).of[RULING_REGRESSION], 0);
    assert_in_range(passes(paired_trials(1.08, MEASURE_TIME)), 0, 1);
    assert_in_range(paired_trials(1.1, MEASURE_TIME).of[RULING_REGRESSION], 0.98 * TRIALS, TRIALS);
    assert_in_range(paired_trials(0.9, MEASURE_RATE).of[RULING_REGRESSION], 0.98 * TRIALS, TRIALS);
    assert_int_equal(paired_trials(1.1, MEASURE_RATE).of[RULING_REGRESSION], 0);
}

typedef struct {
    double effect;  /* of the toolkit */
    double machine; /* the host's time for the same work */
    double sway;    /* how much of the host's change the program follows */
    size_t rounds;
    GaugeTrust trust;
} Scene;

/* The host's state changes from round to round; the program and the gauge both feel it. */
static Gauged saved_run(Scene scene, uint64_t *seed) {
    Series *series = NEW(Series);
    Series *gauge = NEW(Series);
    for (size_t round = 0; round < scene.rounds; round++) {
        const double host = log(scene.machine) + 0.06 * normal(seed);
        PUSH(series->by_round, scene.effect * exp(scene.sway * host + 0.02 * normal(seed)));
        PUSH(gauge->by_round, exp(host + 0.02 * normal(seed)));
    }
    return (Gauged){series, gauge};
}

static Tally saved_trials(Scene scene) {
    uint64_t seed = 7;
    Tally tally = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        SCRATCH_SCOPE;
        const Gauged old = saved_run((Scene){1, 1, scene.sway, scene.rounds, scene.trust}, &seed);
        tally.of[rule_apart(old, saved_run(scene, &seed), scene.trust, time_terms).ruling]++;
    }
    return tally;
}

TEST(saved_runs_pass_when_only_the_machine_drifted) {
    static const double machines[] = {0.92, 1, 1.08};
    for (size_t i = 0; i < COUNT(machines); i++)
        for (int sway = 0; sway <= 1; sway++) {
            const Tally tally = saved_trials((Scene){1, machines[i], sway, 64, GAUGE_TRUSTED});
            assert_in_range(passes(tally), 0.9 * TRIALS, TRIALS);
            assert_int_equal(tally.of[RULING_REGRESSION], 0);
        }
}

TEST(no_drift_hides_a_regression_whatever_the_program_is_bound_by) {
    static const double machines[] = {0.6, 0.85, 1, 1.15, 1.6};
    static const double sways[] = {0, 0.5, 1, 1.2};
    for (size_t i = 0; i < COUNT(machines); i++)
        for (size_t j = 0; j < COUNT(sways); j++) {
            assert_in_range(passes(saved_trials((Scene){1.1, machines[i], sways[j], 32, GAUGE_TRUSTED})), 0,
                            1);
            assert_in_range(
                saved_trials((Scene){1, machines[i], sways[j], 32, GAUGE_TRUSTED}).of[RULING_REGRESSION], 0,
                ALPHA / 2 * TRIALS);
        }
}

TEST(more_rounds_only_sharpen_the_gate) {
    const Tally few = saved_trials((Scene){1.1, 0.9, 1, 8, GAUGE_TRUSTED});
    const Tally many = saved_trials((Scene){1.1, 0.9, 1, MOST_ROUNDS, GAUGE_TRUSTED});
    assert_in_range(passes(few), 0, 0.01 * TRIALS);
    assert_int_equal(passes(many), 0);
    assert_true(few.of[RULING_REGRESSION] < many.of[RULING_REGRESSION]);
    assert_int_equal(many.of[RULING_REGRESSION], TRIALS);
}

TEST(a_new_driver_is_not_excused_by_the_gauge_that_it_slowed) {
    const Tally tally = saved_trials((Scene){1, 1.12, 1, 64, GAUGE_OTHER_SOFTWARE});
    assert_int_equal(tally.of[RULING_UNDECIDED], TRIALS);
}

TEST(a_stall_in_one_launch_of_seven_does_not_pass) {
    uint64_t seed = 9;
    Series steady = {0};
    Series stalling = {0};
    Series slowing = {0};
    for (size_t round = 0; round < 28; round++) {
        PUSH(steady.by_round, exp(0.002 * normal(&seed)));
        PUSH(stalling.by_round, exp(0.002 * normal(&seed)) * (round % 7 ? 1 : 2));
        PUSH(slowing.by_round, 1 / stalling.by_round.at[round]);
    }
    const Terms rate_terms = {MEASURE_RATE, 0.05, 1, ROWS};
    assert_true(rule_paired(&steady, &stalling, time_terms).stalls);
    assert_int_equal(rule_paired(&steady, &slowing, rate_terms).ruling, RULING_UNDECIDED);
    assert_int_equal(
        rule_apart((Gauged){&steady, NULL}, (Gauged){&stalling, NULL}, GAUGE_TRUSTED, time_terms).ruling,
        RULING_UNDECIDED);
    assert_int_equal(rule_paired(&stalling, &steady, time_terms).ruling, RULING_OK);
}

TEST(one_round_decides_nothing) {
    assert_int_equal(saved_trials((Scene){1, 1, 1, 1, GAUGE_TRUSTED}).of[RULING_UNDECIDED], TRIALS);
    assert_int_equal(saved_trials((Scene){9, 1, 1, 1, GAUGE_TRUSTED}).of[RULING_UNDECIDED], TRIALS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paired_rounds_pass_no_change_and_catch_a_small_one),
        cmocka_unit_test(saved_runs_pass_when_only_the_machine_drifted),
        cmocka_unit_test(no_drift_hides_a_regression_whatever_the_program_is_bound_by),
        cmocka_unit_test(more_rounds_only_sharpen_the_gate),
        cmocka_unit_test(a_new_driver_is_not_excused_by_the_gauge_that_it_slowed),
        cmocka_unit_test(a_stall_in_one_launch_of_seven_does_not_pass),
        cmocka_unit_test(one_round_decides_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
