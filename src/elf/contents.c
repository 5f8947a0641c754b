#include "elf/contents.h"

#include "base/files.h"
#include "base/index.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    bool defined; /* by any of the file's objects */
} CudaSymbol;

typedef struct {
    Contents *contents;
    LIST(CudaSymbol) symbols;
    Index by_name;
    Sufficient *is_sufficient; /* may be NULL */
    const void *context;
} Scan;

/* Adds the symbol if it is new. An archive names each thousands of times, so only then is it copied. */
static CudaSymbol *cuda_symbol(Scan *scan, const char *versioned_name) {
    const char *version = strchr(versioned_name, '@');
    const char *name =
        version ? copy_text(versioned_name, (size_t)(version - versioned_name)) : versioned_name;
    if (index_find(&scan->by_name, name) == NOT_INDEXED) {
        const char *kept = format("%s", name);
        index_put(&scan->by_name, kept, scan->symbols.count);
        PUSH(scan->symbols, {.name = kept});
    }
    return &scan->symbols.at[index_find(&scan->by_name, name)];
}

static void note_symbol(void *context, const Symbol *symbol) {
    Scan *scan = context;
    const Library *library = library_of_symbol(symbol->name);
    if (!library)
        return;
    /* A dlopen shim defines the API's names too, but weakly. */
    if (symbol->defined && !symbol->weak && equal(symbol->name, library->telltale_symbol))
        scan->contents->defines |= library->bit;
    if (!symbol->local)
        cuda_symbol(scan, symbol->name)->defined |= symbol->defined;
}

static ByteKind byte_kind(const char *name, const GElf_Shdr *header) {
    if (strstr(name, "nv_fatbin") || strstr(name, "nv_relfatbin") || starts_with(name, ".cask_resource"))
        return BYTES_GPU;
    if (starts_with(name, ".debug") || starts_with(name, ".zdebug"))
        return BYTES_DEBUG;
    if (header->sh_flags & SHF_EXECINSTR)
        return BYTES_CODE;
    if (header->sh_flags & SHF_WRITE)
        return BYTES_DATA;
    return header->sh_type == SHT_PROGBITS && (header->sh_flags & SHF_ALLOC) ? BYTES_CONSTANT : BYTES_TABLES;
}

static void search_strings(Contents *contents, const char *bytes, size_t length) {
    const Libraries libraries = cuda_libraries();
    EACH (library, libraries) {
        const char *telltale = library->telltale_string;
        const char *soname = format("%s.so", library->stem);
        if (telltale && !(contents->defines & library->bit) &&
            memmem(bytes, length, telltale, strlen(telltale)))
            contents->carries |= library->bit;
        if (memmem(bytes, length, soname, strlen(soname)))
            contents->mentions |= library->bit;
    }
}

static const char *scan_object(Scan *scan, Elf *elf) {
    Contents *contents = scan->contents;
    size_t names = 0, size = 0;
    const char *image = elf_rawfile(elf, &size);
    if (!object_symbols(elf, SHT_DYNSYM, note_symbol, scan) || contents->is_linked)
        object_symbols(elf, SHT_SYMTAB, note_symbol, scan);
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL)
            continue;
        if (header.sh_offset > size || header.sh_size > size - header.sh_offset)
            return "truncated or damaged: a section lies past the end";
        const char *name = or_else(elf_strptr(elf, names, header.sh_name), "");
        contents->bytes[byte_kind(name, &header)] += header.sh_size;
        if (equal(name, ".nv_fatbin") || equal(name, "__nv_relfatbin"))
            contents->gpu_code_damaged |=
                !fatbin_tally(image + header.sh_offset, header.sh_size, &contents->architectures);
        else if (contents->is_linked && (equal(name, ".rodata") || equal(name, ".lrodata")))
            search_strings(contents, image + header.sh_offset, header.sh_size);
    }
    return NULL;
}

static const char *scan_member(Scan *scan, Elf *member, const char *name) {
    if (*name == '/') /* the symbol index and the table of long names */
        return NULL;
    scan->contents->members++;
    const char *problem = elf_kind(member) == ELF_K_ELF ? object_problem(member) : "not an ELF object";
    problem = problem ? problem : scan_object(scan, member);
    return problem ? format("member %s: %s", name, problem) : NULL;
}

/* libelf never frees a member that it reads by itself. */
static const char *scan_copy(Scan *scan, int descriptor, Elf *member, const Elf_Arhdr *header) {
    const size_t size = (size_t)header->ar_size;
    char *bytes = size <= scan->contents->size ? malloc(size + 1) : NULL;
    const char *problem = "truncated or damaged: a member cannot be read";
    if (bytes && pread(descriptor, bytes, size, elf_getbase(member)) == (ssize_t)size) {
        Elf *copy = elf_memory(bytes, size);
        problem = scan_member(scan, copy, header->ar_name);
        elf_end(copy);
    }
    free(bytes);
    return problem;
}

static const char *scan_archive(Scan *scan, const ElfFile *file, Elf_Cmd command) {
    const char *problem = NULL;
    uint64_t end = SARMAG;
    for (Elf *member; !problem && (member = elf_begin(file->descriptor, command, file->elf));
         elf_end(member)) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        if (header) {
            end = (uint64_t)(elf_getbase(member) + header->ar_size);
            problem = scan->is_sufficient ? scan_copy(scan, file->descriptor, member, header)
                                          : scan_member(scan, member, header->ar_name);
        }
        if (!problem && scan->is_sufficient && scan->is_sufficient(scan->contents, scan->context)) {
            elf_end(member);
            return NULL;
        }
        command = elf_next(member);
    }
    if (problem)
        return problem;
    /* An archive cut between two members shows only in its index. */
    size_t count = 0;
    const Elf_Arsym *index = elf_getarsym(file->elf, &count);
    bool whole = end + 1 >= scan->contents->size && end <= scan->contents->size;
    for (size_t i = 0; index && i + 1 < count; i++)
        whole &= index[i].as_off < end;
    return whole ? NULL : format("truncated or damaged after %zu members", scan->contents->members);
}

static const char *kind_of(Elf *elf, const Dynamic *dynamic) {
    GElf_Ehdr header;
    gelf_getehdr(elf, &header);
    if (header.e_type == ET_REL)
        return "object file";
    if (header.e_type == ET_DYN && !dynamic->is_pie)
        return "shared library";
    if (header.e_type != ET_DYN && header.e_type != ET_EXEC)
        return NULL;
    return dynamic->interpreter ? "executable" : "fully static executable";
}

Contents read_contents(const char *path) {
    return read_contents_until(path, NULL, NULL);
}

Contents read_contents_until(const char *path, Sufficient *is_sufficient, const void *context) {
    ELF_FILE file = elf_file_open(path);
    Contents contents = {.problem = file.problem, .kind = "archive", .size = (uint64_t)file_size(path)};
    if (file.problem)
        return contents;
    Scan scan = {.contents = &contents, .is_sufficient = is_sufficient, .context = context};
    if (elf_kind(file.elf) == ELF_K_AR) {
        /* A search reads one member at a time, so that what it passes over does not stay resident. */
        if (is_sufficient) {
            elf_end(file.elf);
            file.elf = elf_begin(file.descriptor, ELF_C_READ, NULL);
        }
        contents.problem = scan_archive(&scan, &file, is_sufficient ? ELF_C_READ : ELF_C_READ_MMAP);
    } else {
        contents.dynamic = object_dynamic(file.elf);
        contents.kind = kind_of(file.elf, &contents.dynamic);
        contents.is_linked = !equal(contents.kind, "object file");
        contents.problem =
            contents.kind ? scan_object(&scan, file.elf) : "a core dump or other ELF file without code";
    }
    EACH (symbol, scan.symbols) {
        Words *lists = symbol->defined ? contents.provided : contents.needed;
        PUSH(lists[library_of_symbol(symbol->name)->position], symbol->name);
    }
    contents.carries |= contents.defines;
    return contents;
}

const char *linkage_of(const Contents *contents, const Library *library) {
    if (contents->dynamic.soname && equal(library_stem(contents->dynamic.soname), library->stem))
        return "this is the library";
    EACH (needed, contents->dynamic.needed)
        if (equal(library_stem(*needed), library->stem))
            return format("shared (%s)", *needed);
    if (contents->carries & library->bit)
        return contents->is_linked ? "static" : "provided here";
    if (contents->needed[library->position].count)
        return contents->is_linked ? "left undefined: whatever loads this file must supply it"
                                   : "left to the final link";
    return contents->mentions & library->bit
               ? "not linked, but named in a string: probably opened at run time"
               : "not used directly";
}
