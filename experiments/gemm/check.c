/* The exact check. The inputs repeat with short periods, so the host makes one tile of each, the device
 * spreads it, and one tile of right answers serves the whole output. Elements are little-endian. */
#include "program.h"

#include <math.h>
#include <stdlib.h>

/* Fills all that a product must neither read nor write. In every floating-point type it is a NaN. */
enum { UNTOUCHED = 0xff };

typedef int64_t Element(const Pattern *pattern, int64_t batch, int64_t row, int64_t column);

/* What a matrix holds, in terms of op(matrix). */
typedef struct {
    Element *element;
    int64_t row_period, column_period;
} Contents;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static char *host_memory(size_t bytes) {
    char *memory = malloc(bytes);
    must("malloc", !memory);
    return memory;
}

static void store(char *to, Encoding type, int64_t value) {
    const uint64_t bits = encode(type, (double)value);
    memcpy(to, &bits, (size_t)type.bytes);
}

static double decode(Encoding type, const char *from) {
    uint64_t bits = 0;
    memcpy(&bits, from, (size_t)type.bytes);
    if (!type.exponent_bits)
        return (int32_t)bits;
    const int top = (1 << type.exponent_bits) - 1;
    const int exponent = (int)(bits >> type.mantissa_bits) & top;
    const double fraction =
        ldexp((double)(bits & ((UINT64_C(1) << type.mantissa_bits) - 1)), -type.mantissa_bits);
    const double sign = bits >> (type.exponent_bits + type.mantissa_bits) ? -1 : 1;
    if (exponent == top)
        return fraction > 0 ? NAN : sign * INFINITY;
    return sign * (exponent ? ldexp(1 + fraction, exponent - top / 2) : ldexp(fraction, 1 - top / 2));
}

static void fill_one(char *device, const Matrix *matrix, Contents contents, const Pattern *pattern,
                     int64_t batch) {
    const size_t size = (size_t)matrix->type.bytes;
    const size_t rows =
        least(matrix->rows, matrix->transposed ? contents.column_period : contents.row_period);
    const size_t columns =
        least(matrix->columns, matrix->transposed ? contents.row_period : contents.column_period);
    char *tile = host_memory(rows * columns * size);
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            store(tile + (column * rows + row) * size, matrix->type,
                  matrix->transposed ? contents.element(pattern, batch, (int64_t)column, (int64_t)row)
                                     : contents.element(pattern, batch, (int64_t)row, (int64_t)column));
    const size_t pitch = (size_t)matrix->ld * size;
    MUST(cudaMemcpy2D(device, pitch, tile, rows * size, rows * size, columns, HOST_TO_DEVICE));
    free(tile);
    device_repeat(device, rows * size, (size_t)matrix->rows * size, columns, pitch);
    device_repeat(device, columns * pitch, matrix_bytes(matrix, 1), 1, 0);
}

static void fill(char *device, const Matrix *matrix, int batches, Contents contents, const Pattern *pattern) {
    const size_t step = (size_t)matrix->stride * (size_t)matrix->type.bytes;
    const int64_t distinct = step ? least(batches, pattern->batch_period) : 1;
    for (int64_t batch = 0; batch < distinct; batch++)
        fill_one(device + (size_t)batch * step, matrix, contents, pattern, batch);
    if (!step || distinct == batches)
        return;
    if (step >= matrix_bytes(matrix, 1)) {
        device_repeat(device, (size_t)distinct * step, matrix_bytes(matrix, batches), 1, 0);
        return;
    }
    /* The batches lie side by side within each column, as the heads of an attention layer do. */
    const size_t size = (size_t)matrix->type.bytes;
    device_repeat(device, (size_t)distinct * step, (size_t)(batches - 1) * step + (size_t)matrix->rows * size,
                  (size_t)matrix->columns, (size_t)matrix->ld * size);
}

static void fill_operands(const Gemm *gemm, const Operands *operands, const Pattern *pattern) {
    const Contents a = {element_a, pattern->row_period, pattern->depth_period};
    const Contents b = {element_b, pattern->depth_period, pattern->column_period};
    const Contents c = {element_c, pattern->row_period, pattern->column_period};
    MUST(cudaMemset(operands->a, UNTOUCHED, operands->spacing));
    fill(operands->a, &gemm->a, gemm->batch, a, pattern);
    fill(operands->b, &gemm->b, gemm->batch, b, pattern);
    if (gemm->beta)
        fill(operands->c, &gemm->c, gemm->batch, c, pattern);
    if (gemm->bias)
        fill(operands->bias, &(Matrix){gemm->c.type, false, gemm->m, 1, gemm->m, 0}, 1, c, pattern);
}

static int64_t right_answer(const Gemm *gemm, const Pattern *pattern, int64_t batch, int64_t i, int64_t j) {
    const int64_t a_batch = gemm->a.stride ? batch : 0;
    const int64_t b_batch = gemm->b.stride ? batch : 0;
    const int64_t first = (j + pattern->shift) % pattern->q * pattern->p + i % pattern->p;
    int64_t sum = 0;
    for (int64_t k = first; k < least(gemm->k, pattern->depth_period); k += pattern->p * pattern->q) {
        const int64_t repeats = (gemm->k - 1 - k) / pattern->depth_period + 1;
        sum += repeats * element_a(pattern, a_batch, i, k) * element_b(pattern, b_batch, k, j);
    }
    if (gemm->beta)
        sum += element_c(pattern, batch, i, j);
    return gemm->bias ? sum + element_c(pattern, 0, i, 0) : sum;
}

static void right_column(char *column, const Gemm *gemm, const Pattern *pattern, int64_t batch, int64_t j) {
    const int64_t size = gemm->c.type.bytes;
    for (int64_t i = 0; i < least(gemm->m, pattern->row_period); i++)
        store(column + i * size, gemm->c.type, right_answer(gemm, pattern, batch, i, j));
    for (int64_t have = pattern->row_period; have < gemm->m; have *= 2)
        memcpy(column + have * size, column, (size_t)(least(have, gemm->m - have) * size));
}

static void note_mistake(Reply *reply, Mistake mistake) {
    if (reply->wrong_outputs++ == 0)
        reply->mistake = mistake;
    reply->answer = ANSWER_WRONG;
}

/* By value, since -0 is as right as 0. */
static void compare_values(const Gemm *gemm, const char *found, const char *right, Mistake at, Reply *reply) {
    const size_t size = (size_t)gemm->c.type.bytes;
    for (at.row = 0; at.row < gemm->m; at.row++, found += size, right += size) {
        if (memcmp(found, right, size) == 0)
            continue;
        at.offset = at.batch * gemm->c.stride + at.column * gemm->c.ld + at.row;
        at.found = decode(gemm->c.type, found);
        at.expected = decode(gemm->c.type, right);
        if (at.found != at.expected)
            note_mistake(reply, at);
    }
}

/* Compares every column that equals column `first_j` of batch `first_batch`, and blanks it. */
static void compare_alike(char *output, const char *right, const Gemm *gemm, const Pattern *pattern,
                          int64_t first_batch, int64_t first_j, Reply *reply) {
    const size_t column_bytes = (size_t)gemm->m * (size_t)gemm->c.type.bytes;
    for (int64_t batch = first_batch; batch < gemm->batch; batch += pattern->batch_period)
        for (int64_t j = first_j; j < gemm->n; j += pattern->column_period) {
            char *found = output + (batch * gemm->c.stride + j * gemm->c.ld) * gemm->c.type.bytes;
            if (memcmp(found, right, column_bytes) != 0)
                compare_values(gemm, found, right,
                               (Mistake){.shift = pattern->shift, .batch = batch, .column = j}, reply);
            memset(found, UNTOUCHED, column_bytes);
        }
}

static void compare(char *output, size_t bytes, const Gemm *gemm, const Pattern *pattern, Reply *reply) {
    char *right = host_memory((size_t)gemm->m * (size_t)gemm->c.type.bytes);
    for (int64_t batch = 0; batch < least(gemm->batch, pattern->batch_period); batch++)
        for (int64_t j = 0; j < least(gemm->n, pattern->column_period); j++) {
            right_column(right, gemm, pattern, batch, j);
            compare_alike(output, right, gemm, pattern, batch, j, reply);
        }
    free(right);
    if ((unsigned char)output[0] == UNTOUCHED && memcmp(output, output + 1, bytes - 1) == 0)
        return;
    int64_t touched = 0;
    while ((unsigned char)output[touched] == UNTOUCHED)
        touched++;
    note_mistake(reply,
                 (Mistake){.shift = pattern->shift, .row = -1, .offset = touched / gemm->c.type.bytes});
}

/* Kept between products: fresh pages would cost more than the comparison. */
static char *output_buffer(size_t bytes) {
    static char *buffer;
    static size_t capacity;
    if (bytes > capacity) {
        free(buffer);
        buffer = malloc(bytes);
        capacity = buffer ? bytes : 0;
    }
    return buffer;
}

void check_product(const GemmRequest *request, Reply *reply) {
    const Gemm *gemm = &request->gemm;
    Operands operands;
    if (!operands_place(gemm, 1, &operands, reply) || !call_prepare(gemm, &operands, reply))
        return;
    const size_t bytes = matrix_bytes(&gemm->c, gemm->batch) + GUARD_BYTES;
    char *output = output_buffer(bytes);
    if (!output) {
        reply->answer = ANSWER_TOO_LARGE;
        return;
    }
    Pattern pattern = request->pattern;
    for (int pass = 0; pass < request->count && reply->answer == ANSWER_DONE; pass++) {
        fill_operands(gemm, &operands, &pattern);
        if (!call_first(reply))
            return;
        MUST(cudaMemcpy(output, operands.c, bytes, DEVICE_TO_HOST));
        compare(output, bytes, gemm, &pattern, reply);
        pattern.shift += gemm->n;
    }
}
