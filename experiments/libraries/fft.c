/* cuFFT: the transform of an impulse at position 1 goes once round the unit circle. */
#include "library_api.h"
#include "task.h"

#include <math.h>

enum { LENGTH = 256 };

static const double tolerance = 1e-4;
static Complex values[LENGTH];

void task_run(void) {
    values[1].real = 1;
    Complex *device = to_device(values, sizeof values);
    int plan = 0;
    MUST(cufftPlan1d(&plan, LENGTH, FFT_COMPLEX, 1));
    MUST(cufftExecC2C(plan, device, device, FFT_FORWARD));
    from_device(values, device, sizeof values);
}

bool task_is_right(void) {
    bool right = true;
    for (int k = 0; k < LENGTH; k++) {
        const double angle = -2 * M_PI * k / LENGTH;
        right &= hypot(values[k].real - cos(angle), values[k].imaginary - sin(angle)) < tolerance;
    }
    return right;
}
