/* cuSOLVER: solves A x = b by LU, for a well-conditioned A and the b that makes x 1, 2, 3 and so on. */
#include "library_api.h"
#include "task.h"

#include <math.h>

enum { ORDER = 64, DIAGONAL = 4 * ORDER, OTHER_VALUES = 3 };

static const double tolerance = 1e-2;
static float a[ORDER][ORDER]; /* by column */
static float b[ORDER];

static void make_system(void) {
    for (int column = 0; column < ORDER; column++)
        for (int row = 0; row < ORDER; row++) {
            a[column][row] = (float)(row == column ? DIAGONAL : 1 + (row + 2 * column) % OTHER_VALUES);
            b[row] += a[column][row] * (float)(column + 1);
        }
}

void task_run(void) {
    make_system();
    SolverHandle handle = NULL;
    MUST(cusolverDnCreate(&handle));
    float *factors = to_device(a, sizeof a);
    float *solution = to_device(b, sizeof b);
    int *pivots = to_device(NULL, ORDER * sizeof *pivots);
    int *info = to_device(NULL, sizeof *info);
    int length = 0;
    MUST(cusolverDnSgetrf_bufferSize(handle, ORDER, ORDER, factors, ORDER, &length));
    float *workspace = to_device(NULL, (size_t)(length + 1) * sizeof *workspace);
    MUST(cusolverDnSgetrf(handle, ORDER, ORDER, factors, ORDER, workspace, pivots, info));
    MUST(cusolverDnSgetrs(handle, AS_IT_IS, ORDER, 1, factors, ORDER, pivots, solution, ORDER, info));
    from_device(b, solution, sizeof b);
}

bool task_is_right(void) {
    bool right = true;
    for (int i = 0; i < ORDER; i++)
        right &= fabs((double)b[i] - (i + 1)) < tolerance;
    return right;
}
