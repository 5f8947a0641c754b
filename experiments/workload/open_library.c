/* The control for hiding: it must succeed as it is, and fail once its argument is hidden. */
#include <dlfcn.h>

int main(int argc, char **argv) {
    return argc != 2 || !dlopen(argv[1], RTLD_LAZY);
}
