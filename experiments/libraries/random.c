/* cuRAND: with one seed, the device must give the numbers that the host's generator gives. */
#include "library_api.h"
#include "task.h"

#include <string.h>

enum { COUNT = 256, SEED = 42 };

static unsigned numbers[COUNT];

static void generate(Generator generator, unsigned *into) {
    MUST(curandSetPseudoRandomGeneratorSeed(generator, SEED));
    MUST(curandGenerate(generator, into, COUNT));
}

void task_run(void) {
    Generator generator = NULL;
    unsigned *device = to_device(numbers, sizeof numbers);
    MUST(curandCreateGenerator(&generator, XORWOW));
    generate(generator, device);
    from_device(numbers, device, sizeof numbers);
}

bool task_is_right(void) {
    Generator generator = NULL;
    unsigned expected[COUNT] = {0};
    MUST(curandCreateGeneratorHost(&generator, XORWOW));
    generate(generator, expected);
    return numbers[0] != numbers[1] && memcmp(numbers, expected, sizeof numbers) == 0;
}
