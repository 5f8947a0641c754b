#include "elf/fatbin.h"

#include <stdio.h>
#include <string.h>

#define CONTAINER_MAGIC UINT32_C(0xba55ed50)

enum { KIND_PTX = 1, KIND_MACHINE_CODE = 2, KIND_LTO = 8 };
enum { ONLY_THIS_CHIP = 1 << 20, ONLY_THIS_FAMILY = 1 << 21, MAX_ARCHITECTURES = 256 };

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} Container;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t compressed_size, options, code_version, architecture, name_offset, name_length;
    uint64_t flags;
} Image;

static bool count_image(const Image *image, Architectures *tally) {
    Architecture found = {.images = 1, .bytes = image->header_size + image->size};
    const char *prefix = image->kind == KIND_PTX            ? "compute"
                         : image->kind == KIND_MACHINE_CODE ? "sm"
                         : image->kind == KIND_LTO          ? "lto"
                                                            : "other";
    const char *suffix = image->flags & ONLY_THIS_CHIP ? "a" : image->flags & ONLY_THIS_FAMILY ? "f" : "";
    snprintf(found.name, sizeof found.name, "%s_%u%s", prefix, image->architecture, suffix);
    EACH (known, *tally)
        if (equal(known->name, found.name)) {
            known->images++;
            known->bytes += found.bytes;
            return true;
        }
    if (tally->count == MAX_ARCHITECTURES)
        return false;
    PUSH(*tally, found);
    return true;
}

static bool tally_images(const char *bytes, size_t length, Architectures *tally) {
    for (size_t at = 0; length - at >= sizeof(Image);) {
        Image image;
        memcpy(&image, bytes + at, sizeof image);
        if (image.header_size < sizeof image || image.header_size > length - at ||
            image.size > length - at - image.header_size || !count_image(&image, tally))
            return false;
        at += image.header_size + image.size;
    }
    return true;
}

bool fatbin_tally(const char *bytes, size_t length, Architectures *tally) {
    for (size_t at = 0; length - at >= sizeof(Container);) {
        Container container;
        memcpy(&container, bytes + at, sizeof container);
        if (container.magic == 0) { /* the linker pads between containers */
            at += sizeof container.magic;
            continue;
        }
        if (container.magic != CONTAINER_MAGIC || container.header_size < sizeof container ||
            container.header_size > length - at || container.size > length - at - container.header_size ||
            !tally_images(bytes + at + container.header_size, container.size, tally))
            return false;
        at += container.header_size + container.size;
    }
    return true;
}
