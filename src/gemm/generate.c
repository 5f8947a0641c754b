#include "gemm/generate.h"

#include "gemm/exact.h"
#include "stats/random.h"

enum { VECTOR_BYTES = 16, MOST_PASSES = 4, MOST_OUTPUTS = 1 << 20, MOST_BYTES = 96 << 20 };

/* Sizes lie around powers of two from `low` to `high`. */
typedef struct {
    int low, high;
} Octaves;

typedef struct {
    Octaves m, n, k;
    bool batched;
} Family;

/* Long sums come twice: they are what makes cuBLAS split K. */
static const Family families[] = {
    {{3, 9}, {3, 9}, {3, 11}, false},   /* a few tiles */
    {{3, 9}, {3, 9}, {11, 14}, false},  /* long sums */
    {{3, 9}, {3, 9}, {14, 17}, false},  /* very long sums */
    {{8, 13}, {2, 10}, {4, 13}, false}, /* many tiles, as in a layer of weights */
    {{3, 8}, {3, 8}, {3, 12}, true},
};

static int64_t below(uint64_t *random, int64_t count) {
    return (int64_t)(random_next(random) % (uint64_t)count);
}

static bool one_in(uint64_t *random, int64_t count) {
    return below(random, count) == 0;
}

#define ANY_OF(random, ...)                                                                                  \
    ((const int64_t[]){__VA_ARGS__})[below(random, COUNT(((const int64_t[]){__VA_ARGS__})))]

/* On a boundary that tiles and splits share, or a step or two to either side of it. */
static int64_t draw_size(uint64_t *random, Octaves octaves, int64_t step) {
    const int64_t power = INT64_C(1) << (octaves.low + below(random, octaves.high - octaves.low + 1));
    const int64_t boundary = power * ANY_OF(random, 4, 4, 4, 5, 6, 7) / 4;
    const int64_t steps = boundary / step + ANY_OF(random, 0, 0, 1, 1, -1, -1, 2, -2);
    return steps > 1 ? steps * step : step;
}

static void draw_call(uint64_t *random, GemmCase *product) {
    product->type = below(random, NUMBER_INT32);
    do
        product->out = below(random, NUMBER_COUNT);
    while (!(number_info[product->type].outs >> product->out & 1));
    product->entry = product->type == NUMBER_FP8 ? ENTRY_LT : below(random, ENTRY_COUNT);
    product->beta = product->type != NUMBER_FP8 && one_in(random, 4);
    if (product->entry == ENTRY_LT) {
        product->bias = one_in(random, 4);
        product->workspace = ANY_OF(random, 0, 1 << 20, USUAL_WORKSPACE, USUAL_WORKSPACE);
    }
}

static void draw_shape(uint64_t *random, GemmCase *product, int64_t step, bool is_choosy) {
    const Family *family = &families[below(random, COUNT(families))];
    product->m = !is_choosy && one_in(random, 16) ? 1 : draw_size(random, family->m, step);
    product->n = one_in(random, 16) ? 1 : draw_size(random, family->n, one_in(random, 4) ? 1 : step);
    product->k = !is_choosy && one_in(random, 64) ? 1 : draw_size(random, family->k, step);
    product->batch = family->batched ? ANY_OF(random, 2, 3, 4, 5, 7, 17, 33, 127) : 1;
    const bool as_supported = is_choosy && !one_in(random, 16);
    product->transa = as_supported || one_in(random, 2);
    product->transb = !as_supported && one_in(random, 2);
}

/* Gaps between columns and between batches, and inputs that all batches share. */
static void draw_layout(uint64_t *random, GemmCase *product, int64_t step) {
    GemmCase packed = *product;
    case_complete(&packed);
    for (Operand operand = 0; operand < OPERAND_COUNT; operand++) {
        const int64_t columns = packed.stride[operand] / packed.ld[operand];
        product->ld[operand] = packed.ld[operand] + step * ANY_OF(random, 0, 0, 0, 0, 1, 3);
        product->stride[operand] = product->ld[operand] * columns + step * ANY_OF(random, 0, 0, 0, 5);
        if (operand != OPERAND_C && one_in(random, 8))
            product->stride[operand] = 0;
    }
}

static GemmCase draw_case(uint64_t *random) {
    GemmCase product = case_blank();
    draw_call(random, &product);
    /* The fastest kernels need whole vectors. One-byte types have hardly any other, nor any but T N. */
    const int bytes = number_info[product.type].encoding.bytes;
    const bool is_choosy = bytes == 1;
    const int64_t step = is_choosy || !one_in(random, 4) ? VECTOR_BYTES / bytes : 1;
    draw_shape(random, &product, step, is_choosy);
    draw_layout(random, &product, step);
    return product;
}

static bool is_quick(const GemmCase *product) {
    return product->m * product->n * product->batch <= MOST_OUTPUTS && case_bytes(product) <= MOST_BYTES &&
           exact_plan(product).passes <= MOST_PASSES;
}

GemmCases generate_cases(uint64_t seed, size_t count) {
    CaseTally tally = {0};
    while (tally.cases.count < count && tally.cases.count < MAX_GEMM_CASES) {
        GemmCase product = draw_case(&seed);
        if (!case_complete(&product) && !case_hazard(&product) && is_quick(&product))
            tally_add(&tally, &product);
    }
    return tally.cases;
}
