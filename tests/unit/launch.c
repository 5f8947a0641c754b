/* Suspension, seen from launch(). Each command stops this very process, as job control would. */
#include "unit.h"

#include "base/clock.h"
#include "launch/launch.h"
#include "launch/suspension.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Outcome run_script(const char *script, double timeout_s) {
    return launch(&(Launch){.argv = WORDS("sh", "-c", script), .timeout_s = timeout_s});
}

TEST(an_undisturbed_launch_is_not_suspended) {
    for (int i = 0; i < 50; i++)
        assert_false(run_script("true & wait", 60).suspended);
}

TEST(the_shortest_stop_marks_that_launch_alone) {
    assert_true(run_script("kill -STOP $PPID; kill -CONT $PPID", 60).suspended);
    assert_false(run_script("true", 60).suspended);
}

TEST(a_stop_counts_towards_no_time_out_or_budget) {
    const int64_t start = now_ns();
    const int64_t running_start = running_ns();
    const Outcome outcome = run_script("kill -STOP $PPID; sleep 2.5; kill -CONT $PPID; sleep 0.1", 2);
    assert_true(outcome.suspended);
    assert_true(outcome_ok(&outcome));
    assert_true(seconds_since(start) - running_seconds_since(running_start) > 2);
}

TEST(a_hang_after_a_stop_is_still_a_hang) {
    assert_true(run_script("kill -STOP $PPID; kill -CONT $PPID; sleep 600", 0.3).timed_out);
}

int main(void) {
    /* In a child, or an interactive shell would take the stops for a Ctrl-Z. */
    int status = 0;
    if (fork() > 0)
        return wait(&status) < 0 || status != 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_undisturbed_launch_is_not_suspended),
        cmocka_unit_test(the_shortest_stop_marks_that_launch_alone),
        cmocka_unit_test(a_stop_counts_towards_no_time_out_or_budget),
        cmocka_unit_test(a_hang_after_a_stop_is_still_a_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
