#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#undef fail /* linklab has its own */

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define assert_near(value, expected, tolerance) assert_true(fabs((value) - (expected)) <= (tolerance))
