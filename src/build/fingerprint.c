#include "build/fingerprint.h"

#include "base/files.h"
#include "elf/object.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { SMALL_FILE_BYTES = 4 << 20 };

const char *digest_text(uint64_t digest) {
    return format("%016" PRIx64, digest);
}

/* Takes eight bytes a step, since a static program holds several hundred megabytes. */
static uint64_t digest_bytes(uint64_t digest, const char *bytes, size_t length) {
    const uint64_t odd_multiplier = UINT64_C(0x9e3779b97f4a7c15);
    size_t at = 0;
    for (uint64_t word; length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        digest = (digest ^ word) * odd_multiplier;
        digest ^= digest >> 32;
    }
    return hash_bytes(digest + length, bytes + at, length - at);
}

const char *change_stamp(const char *path) {
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return NULL;
    return format("%s:%jd.%ld", file_stamp(path), (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool copy_stamp_is_proof(const char *path) {
    return is_file(path) && file_size(path) <= SMALL_FILE_BYTES;
}

const char *copy_stamp(const char *path) {
    const Text contents = copy_stamp_is_proof(path) ? read_file(path, SMALL_FILE_BYTES) : (Text){0};
    return contents.at ? digest_text(digest_bytes(0, contents.at, contents.count)) : file_stamp(path);
}

static void digest_symbol(void *context, const Symbol *symbol) {
    uint64_t *digest = context;
    if (GELF_ST_TYPE(symbol->entry.st_info) == STT_FILE)
        return;
    GElf_Sym nameless = symbol->entry;
    nameless.st_name = 0;
    *digest = hash_bytes(*digest, &nameless, sizeof nameless);
    if (!symbol->local)
        *digest = hash_bytes(*digest, symbol->name, strlen(symbol->name));
}

static bool affects_behaviour(const char *name, const GElf_Shdr *header) {
    if (header->sh_type == SHT_NOBITS || equal(name, ".note.gnu.build-id"))
        return false;
    const bool holds_relocations = header->sh_type == SHT_RELA && !starts_with(name, ".rela.debug");
    return holds_relocations || (header->sh_flags & SHF_ALLOC);
}

uint64_t behaviour_digest(const char *path) {
    ELF_FILE file = elf_file_open(path);
    size_t size = 0;
    const char *image = elf_rawfile(file.elf, &size);
    if (!image)
        return hash_text(or_else(copy_stamp(path), ""));
    size_t names = 0;
    if (elf_kind(file.elf) != ELF_K_ELF || elf_getshdrstrndx(file.elf, &names) != 0 || names == SHN_UNDEF)
        return digest_bytes(0, image, size);
    uint64_t digest = size;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++)
        digest = hash_bytes(digest, &segment, sizeof segment);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_offset > size)
            continue;
        const char *name = or_else(elf_strptr(file.elf, names, header.sh_name), "");
        if (affects_behaviour(name, &header) && header.sh_size <= size - header.sh_offset)
            digest = digest_bytes(digest, image + header.sh_offset, header.sh_size);
    }
    object_symbols(file.elf, SHT_SYMTAB, digest_symbol, &digest);
    return digest;
}
