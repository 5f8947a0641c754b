/* The scheduler, on made-up samples and a made-up clock. */
#include "unit.h"

#include "experiment/schedule.h"
#include "record/store.h"

enum { MOST_ACTORS = 8, LAST_LOOK = 40 };

/* A cell whose time is `level`, alternately `swing` above and below. The first is the baseline. */
typedef struct {
    const char *name;
    double level, swing;
    CellRole role;
    bool focus;
    const char *toolkit; /* "new" makes the first cell its counterpart */
    size_t fails_in_round;
} Actor;

typedef struct {
    Actor actors[MOST_ACTORS];
    double seconds, seconds_a_launch;
    size_t least;
    bool gated;
} Play;

static Run *run_for(const Play *play) {
    Setting setting = {.format = RUN_FORMAT, .margins = default_margins};
    PUSH(setting.toolkits, {.name = "old"});
    if (play->actors[1].toolkit)
        PUSH(setting.toolkits, {.name = "new"});
    Run *run = run_create(NULL, &setting);
    run_add_metric(run, (Metric){.name = "time", .measure = MEASURE_TIME});
    return run;
}

static Schedule schedule_for(const Play *play, Run *run) {
    Schedule schedule = {.run = run, .seconds = play->seconds ? play->seconds : 1000, .least = play->least};
    PUSH(schedule.looks, 10);
    PUSH(schedule.looks, 20);
    PUSH(schedule.looks, LAST_LOOK);
    for (size_t i = 0; play->actors[i].name; i++) {
        const Actor *actor = &play->actors[i];
        const bool stands_alone = actor->toolkit || actor->role == CELL_GAUGE;
        const CellPlan plan = {.id = {"test", or_else(actor->toolkit, "old"), actor->name, ""},
                               .role = actor->role,
                               .base_linkage = stands_alone ? actor->name : play->actors[0].name,
                               .looks = (int)schedule.looks.count,
                               .watch = WORDS("time"),
                               .gate = play->gated ? WORDS("time") : (Words){0}};
        PUSH(schedule.entrants, {.cell = run_add_cell(run, plan),
                                 .baseline = stands_alone ? i : 0,
                                 .counterpart = actor->toolkit ? 0 : i,
                                 .focus = actor->focus});
    }
    schedule_begin(&schedule);
    return schedule;
}

static void launch_actor(const Actor *actor, const Cell *cell, size_t round, Run *run) {
    SampleRecord sample = {.id = cell->id, .round = (double)round};
    const double swing = (round % 2 ? actor->swing : -actor->swing) * (1 + (double)round / 1000);
    if (actor->fails_in_round && round == actor->fails_in_round)
        sample.failure = "it crashed";
    else
        PUSH(sample.metrics, {actor->role == CELL_GAUGE ? GAUGE_METRIC : "time", actor->level * exp(swing)});
    run_add_sample(run, sample);
}

/* Plays at most `rounds`, and returns how many each cell then has. */
static const char *play_on(const Play *play, Run *run, size_t rounds) {
    Schedule schedule = schedule_for(play, run);
    double spent = 0;
    for (Round round; rounds-- && (round = schedule_next(&schedule, spent)).order.count;)
        EACH (position, round.order) {
            launch_actor(&play->actors[*position], schedule.entrants.at[*position].cell, round.number, run);
            spent += play->seconds_a_launch;
        }
    Words counts = {0};
    EACH (cell, run->cells)
        PUSH(counts, format("%s %zu", (*cell)->id.linkage, (*cell)->rounds));
    return join(counts, ", ");
}

static const char *rounds_of(Play play) {
    return play_on(&play, run_for(&play), SIZE_MAX);
}

static const Actor base = {.name = "base", .level = 100};
static const Actor clear = {.name = "clear", .level = 150, .swing = 0.01};
static const Actor noisy = {.name = "noisy", .level = 100, .swing = 0.3};
static const Actor control = {.name = "control", .level = 100, .swing = 0.001, .role = CELL_CONTROL};
static const Actor gauge = {.name = "gauge", .level = 30, .role = CELL_GAUGE};

TEST(a_settled_cell_leaves_at_a_look) {
    assert_string_equal(rounds_of((Play){.actors = {base, clear}}), "base 10, clear 10");
    assert_string_equal(rounds_of((Play){.actors = {base, clear, noisy}}), "base 40, clear 10, noisy 40");
}

TEST(the_control_and_the_gauge_stay_as_long_as_any_row) {
    assert_string_equal(rounds_of((Play){.actors = {base, noisy, control, gauge}}),
                        "base 40, noisy 40, control 40, gauge 40");
    assert_string_equal(rounds_of((Play){.actors = {base, clear, control, gauge}}),
                        "base 10, clear 10, control 10, gauge 10");
    Actor restless = control;
    restless.swing = 0.3;
    assert_string_equal(rounds_of((Play){.actors = {base, clear, restless}}),
                        "base 40, clear 10, control 40");
}

TEST(a_focus_outlasts_the_rest_and_stays_beside_its_baseline) {
    Actor focus = {.name = "focus", .level = 100, .swing = 0.3, .focus = true};
    /* A quarter of the time is over after 13 rounds of four launches. */
    assert_string_equal(
        rounds_of((Play){.actors = {base, focus, noisy, control}, .seconds = 200, .seconds_a_launch = 1}),
        "base 40, focus 40, noisy 13, control 40");
    focus.swing = 0.001;
    assert_string_equal(rounds_of((Play){.actors = {base, focus, noisy}}), "base 40, focus 40, noisy 40");
}

TEST(no_round_starts_after_the_time_is_up_once_the_least_are_done) {
    assert_string_equal(rounds_of((Play){.actors = {base, noisy}, .seconds = 29, .seconds_a_launch = 1}),
                        "base 15, noisy 15");
    assert_string_equal(rounds_of((Play){.actors = {base, noisy}, .seconds = 1, .seconds_a_launch = 1}),
                        "base 10, noisy 10");
    assert_string_equal(
        rounds_of((Play){.actors = {base, noisy}, .seconds = 1, .seconds_a_launch = 1, .least = 3}),
        "base 3, noisy 3");
}

TEST(a_cell_stops_at_its_failure) {
    Actor failing = noisy;
    failing.name = "failing";
    failing.fails_in_round = 2;
    assert_string_equal(rounds_of((Play){.actors = {base, failing, noisy}}), "base 40, failing 3, noisy 40");
    assert_string_equal(rounds_of((Play){.actors = {failing, gauge}}), "failing 3, gauge 3");
}

TEST(an_open_gate_keeps_both_toolkits) {
    Actor other = {.name = "base", .level = 100, .swing = 0.3, .toolkit = "new"};
    assert_string_equal(rounds_of((Play){.actors = {base, other}, .gated = true}), "base 40, base 40");
    other.swing = 0.001;
    assert_string_equal(rounds_of((Play){.actors = {base, other}, .gated = true}), "base 10, base 10");
}

TEST(a_gated_cell_stays_until_a_later_run_could_be_held_against_it) {
    const Actor rough = {.name = "rough", .level = 200, .swing = 0.025};
    assert_string_equal(rounds_of((Play){.actors = {base, rough}}), "base 10, rough 10");
    assert_string_equal(rounds_of((Play){.actors = {base, rough}, .gated = true}), "base 40, rough 40");
    const Play hurried = {.actors = {base, rough}, .gated = true, .seconds = 70, .seconds_a_launch = 1};
    assert_string_equal(rounds_of(hurried), "base 20, rough 20");
}

TEST(a_resumed_schedule_ends_as_an_unbroken_one) {
    const Play play = {.actors = {base, clear, noisy, control}};
    static const size_t breaks[] = {3, 10, 12, 25};
    for (size_t i = 0; i < COUNT(breaks); i++) {
        Run *run = run_for(&play);
        play_on(&play, run, breaks[i]);
        assert_string_equal(play_on(&play, run, SIZE_MAX), rounds_of(play));
    }
}

/* What one launch leaves behind must not fall on one cell more than another. */
TEST(every_cell_follows_every_other_equally_often) {
    enum { CELLS = 3, ROUNDS = 3000 };
    const Play play = {.actors = {base, clear, gauge}};
    Schedule schedule = schedule_for(&play, run_for(&play));
    schedule.looks.at[0] = ROUNDS;
    schedule.looks.count = 1;
    size_t after_gauge[CELLS] = {0};
    size_t last = 0;
    for (Round round; (round = schedule_next(&schedule, 0)).order.count;)
        EACH (position, round.order) {
            after_gauge[*position] += last == CELLS - 1;
            last = *position;
        }
    assert_in_range(after_gauge[0], 1250, 1420);
    assert_in_range(after_gauge[1], 1250, 1420);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_settled_cell_leaves_at_a_look),
        cmocka_unit_test(the_control_and_the_gauge_stay_as_long_as_any_row),
        cmocka_unit_test(a_focus_outlasts_the_rest_and_stays_beside_its_baseline),
        cmocka_unit_test(no_round_starts_after_the_time_is_up_once_the_least_are_done),
        cmocka_unit_test(a_cell_stops_at_its_failure),
        cmocka_unit_test(an_open_gate_keeps_both_toolkits),
        cmocka_unit_test(a_gated_cell_stays_until_a_later_run_could_be_held_against_it),
        cmocka_unit_test(a_resumed_schedule_ends_as_an_unbroken_one),
        cmocka_unit_test(every_cell_follows_every_other_equally_often)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
