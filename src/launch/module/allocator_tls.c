/* Under an audit module, a library's dynamic TLS is made on first use, by malloc. For the allocator's own
 * that is a recursion without end. So its TLS is made static, as it would have been alone. */
#include "launch/module/module.h"

static ElfW(Addr) block_offset; /* from the thread pointer; the loader fills it in */

#if defined(__x86_64__)
typedef struct {
    ElfW(Addr) module, offset;
} TlsIndex;

void *__tls_get_addr(TlsIndex *index); /* NOLINT(bugprone-reserved-identifier): the ABI's name */

static ElfW(Addr) module_number;

/* The loader's own function may call malloc even for static TLS, to grow a thread's table of blocks. */
static void *find_variable(TlsIndex *index) {
    if (index->module != module_number)
        return __tls_get_addr(index);
    char *thread_pointer = NULL;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    return thread_pointer + (ptrdiff_t)(block_offset + index->offset);
}

static bool bypass_loader(const struct link_map *map) {
    return image_add_relocation(map, R_X86_64_DTPMOD64, &module_number) &&
           image_bind_import(map, "__tls_get_addr", (AnyFunction)find_variable);
}
#else
/* TLS descriptors reach static TLS directly. */
static bool bypass_loader(const struct link_map *map) {
    (void)map;
    return true;
}
#endif

bool allocator_tls_pin(const struct link_map *map) {
    return image_add_relocation(map, STATIC_TLS_RELOCATION, &block_offset) && bypass_loader(map);
}
