// Finds what a worker needs to run this program, by asking the loader.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "cluster/cluster.h"

// Those that a vertex may open when it first needs them. One that is missing here is missed there.
static const char *const opened_later[] = {"libcurl.so.4", XML_LIBRARY, AVRO_LIBRARY};
// The C library's parts belong with the worker's own loader.
static const char c_library[] =
    "libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 libpthread.so.0 librt.so.1 libresolv.so.2 "
    "libutil.so.1";

typedef struct {
    Builder lines;
    Diag *diag;
} Listing;

static bool add_line(Listing *listing, const char *name, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END);
    void *bytes =
        size ? mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        diag_set(listing->diag, E_STORAGE, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    if (file >= 0) close(file);
    TRY(bytes != MAP_FAILED);
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    munmap(bytes, size);
    builder_format(&listing->lines, "%016" PRIx64 "%016" PRIx64 " %s %s\n", hash.high64, hash.low64,
                   name, path);
    return true;
}

static int add_library(struct dl_phdr_info *library, size_t size, void *listing) {
    (void)size;
    const char *path = library->dlpi_name, *name = basename(path);
    // The program itself and the kernel's library have no folder.
    if (name == path || str_starts_with(str_from(name), STR("ld-linux")) ||
        words_contain(c_library, str_from(name), false))
        return 0;
    return !add_line(listing, name, path);
}

bool cluster_libraries(Arena *arena, Str *out, Diag *diag) {
    Listing listing = {{.arena = arena}, diag};
    for (size_t i = 0; i < COUNT_OF(opened_later); i++) dlopen(opened_later[i], RTLD_LAZY);
    TRY(add_line(&listing, "tarn", "/proc/self/exe") && !dl_iterate_phdr(add_library, &listing));
    *out = builder_str(&listing.lines);
    return true;
}
