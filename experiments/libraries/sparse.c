/* cuSPARSE: y = A x, where row i of A has 2 on the diagonal and 3 in the next column, wrapping round.
 * All the numbers are small integers, so the result is exact. */
#include "library_api.h"
#include "task.h"

enum { ORDER = 256, PER_ROW = 2, COUNT = ORDER * PER_ROW, DIAGONAL = 2, NEIGHBOUR = 3 };

static float x[ORDER];
static float y[ORDER];

static SparseMatrix make_matrix(void) {
    int starts[ORDER + 1] = {0};
    int columns[COUNT];
    float values[COUNT];
    for (int row = 0; row < ORDER; row++) {
        /* A row's columns must rise. */
        const int wraps = row == ORDER - 1;
        const int first = starts[row];
        columns[first + wraps] = row;
        values[first + wraps] = DIAGONAL;
        columns[first + !wraps] = (row + 1) % ORDER;
        values[first + !wraps] = NEIGHBOUR;
        starts[row + 1] = first + PER_ROW;
    }
    SparseMatrix matrix = NULL;
    MUST(cusparseCreateCsr(&matrix, ORDER, ORDER, COUNT, to_device(starts, sizeof starts),
                           to_device(columns, sizeof columns), to_device(values, sizeof values), INDEX_32,
                           INDEX_32, FROM_ZERO, REAL_32));
    return matrix;
}

void task_run(void) {
    const float one = 1;
    const float zero = 0;
    for (int i = 0; i < ORDER; i++)
        x[i] = (float)(i + 1);
    SparseHandle handle = NULL;
    MUST(cusparseCreate(&handle));
    SparseMatrix a = make_matrix();
    void *result = to_device(y, sizeof y);
    DenseVector input = NULL;
    DenseVector output = NULL;
    MUST(cusparseCreateDnVec(&input, ORDER, to_device(x, sizeof x), REAL_32));
    MUST(cusparseCreateDnVec(&output, ORDER, result, REAL_32));
    size_t bytes = 0;
    MUST(cusparseSpMV_bufferSize(handle, AS_IT_IS, &one, a, input, &zero, output, REAL_32, DEFAULT_SPMV,
                                 &bytes));
    void *workspace = bytes ? to_device(NULL, bytes) : NULL;
    MUST(cusparseSpMV(handle, AS_IT_IS, &one, a, input, &zero, output, REAL_32, DEFAULT_SPMV, workspace));
    from_device(y, result, sizeof y);
}

bool task_is_right(void) {
    bool right = true;
    for (int i = 0; i < ORDER; i++)
        right &= y[i] == DIAGONAL * x[i] + NEIGHBOUR * x[(i + 1) % ORDER];
    return right;
}
