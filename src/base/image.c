#include "base/image.h"

#include <link.h>
#include <pthread.h>

typedef ElfW(Phdr) Segment;

static struct dl_phdr_info image;

static bool segment_holds(const Segment *segment, uint64_t offset) {
    return offset - segment->p_vaddr < segment->p_memsz;
}

static int find_own(struct dl_phdr_info *loaded, size_t size, void *own) {
    (void)size;
    for (const Segment *s = loaded->dlpi_phdr; s < loaded->dlpi_phdr + loaded->dlpi_phnum; s++) {
        if (s->p_type != PT_LOAD || !segment_holds(s, (uintptr_t)own - loaded->dlpi_addr)) continue;
        image = *loaded;
        return true;
    }
    return false;
}

static void find_image(void) { dl_iterate_phdr(find_own, &image); }

static const Segment *segments(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_image);
    return image.dlpi_phdr;
}

static const char *address_at(uint64_t offset) {
    const char *headers = (const char *)image.dlpi_phdr;
    return headers + (ptrdiff_t)(image.dlpi_addr + offset - (uintptr_t)headers);
}

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

Str image_build_id(void) {
    for (const Segment *s = segments(); s < image.dlpi_phdr + image.dlpi_phnum; s++) {
        for (size_t at = 0; s->p_type == PT_NOTE && at < s->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)address_at(s->p_vaddr + at);
            at += sizeof *note + padded(note->n_namesz);
            if (note->n_type == NT_GNU_BUILD_ID)
                return (Str){address_at(s->p_vaddr + at), note->n_descsz};
            at += padded(note->n_descsz);
        }
    }
    return STR("");
}

const void *image_address(uint64_t offset) {
    for (const Segment *s = segments(); s < image.dlpi_phdr + image.dlpi_phnum; s++) {
        bool is_fixed = s->p_type == PT_GNU_RELRO || (s->p_type == PT_LOAD && !(s->p_flags & PF_W));
        if (is_fixed && segment_holds(s, offset)) return address_at(offset);
    }
    return NULL;
}

bool image_offset(const void *address, uint64_t *out) {
    segments();
    *out = (uintptr_t)address - image.dlpi_addr;
    return address && image_address(*out);
}
