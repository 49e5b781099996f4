// The folder has `kept/HASH`, `held/CLAIM/[N/]N-NAME`, and `size`. That file holds no less than
// the bytes in `kept`, and its lock guards every change there.
#include "store/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include "convert/size.h"
#include "store/medium.h"

enum { DISK_SHARE = 10, DISK_BLOCK_BYTES = 4096, LONGEST_SHOWN_NAME = 200 };

struct Cache {
    Store *store;
    Str kept, held, size_file;  // Lake paths.
    Str boot_id;
    uint64_t limit_bytes;
    atomic_size_t paths;
    atomic_uint_fast64_t reserved_bytes;
    atomic_bool is_refused;
};

// Of the whole process, since a server's connections share the folder.
static atomic_uint_fast64_t all_reserved_bytes, all_writing_bytes;

static const char *name_of(Arena *arena, Str path) {
    return str_to_c(arena, str_slice(path, STR(OUTSIDE_FOLDER).len, path.len));
}

Str cache_held_folder(Store *s, Arena *arena) {
    return str_from(name_of(arena, path_join(arena, s->cache_folder, STR("held"))));
}

static bool make_private_folder(Arena *arena, Str folder, Diag *diag) {
    const char *name = name_of(arena, folder);
    struct stat status = {0};
    int error = (mkdir(name, 0700) && errno != EEXIST) || lstat(name, &status) ? errno : 0;
    if (succeeded(error, "make the cache", folder, diag)) {
        if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077))
            return true;
        diag_set(diag, E_STORAGE, NOWHERE, "the cache %s is not a folder of this user's alone",
                 show_path(folder).text);
    }
    diag_hint(diag, "Set TMPDIR to choose another place.");
    return false;
}

static bool find_limit(Arena *arena, Str folder, uint64_t *out, Diag *diag) {
    const char *chosen = getenv(CACHE_SIZE_VARIABLE);
    if (chosen && *chosen)
        return parse_size(chosen, out) ||
               FAIL(diag, E_USAGE, NOWHERE, CACHE_SIZE_VARIABLE " takes a size, not %s",
                    diag_show(str_from(chosen)).text);
    struct statvfs disk;
    TRY(succeeded(statvfs(name_of(arena, folder), &disk) ? errno : 0, "look at", folder, diag));
    *out = (uint64_t)disk.f_blocks * disk.f_frsize / DISK_SHARE;
    return true;
}

// A power cut may leave a file its name and not its bytes, so each start has keys of its own.
static bool read_boot_id(Store *s, Arena *arena, Str *out, Diag *diag) {
    Str path = STR(OUTSIDE_FOLDER "/proc/sys/kernel/random/boot_id");
    enum { UUID_BYTES = 36 };
    char *id = arena_alloc(arena, UUID_BYTES);
    InFile *file;
    Arena *opened = arena_open(arena);
    bool ok = store_open_file(s, path, opened, &file, diag) &&
              in_file_read(file, 0, id, UUID_BYTES, diag);
    arena_close(opened);
    *out = (Str){id, UUID_BYTES};
    return ok;
}

uint64_t cache_disk_bytes(uint64_t size) {
    return (size + DISK_BLOCK_BYTES - 1) / DISK_BLOCK_BYTES * DISK_BLOCK_BYTES;
}

typedef struct {
    Str path;
    uint64_t bytes;
    int64_t used_ns;
    bool is_held;
} Kept;

static int compare_use(const void *a, const void *b) {
    const Kept *left = a, *right = b;
    if (left->is_held != right->is_held) return right->is_held - left->is_held;
    return (left->used_ns < right->used_ns) - (left->used_ns > right->used_ns);
}

static bool look_at_kept(Arena *arena, Str path, Kept *out, Diag *diag) {
    struct stat status = {0};
    TRY(succeeded(lstat(name_of(arena, path), &status) ? errno : 0, "look at", path, diag));
    *out = (Kept){path, cache_disk_bytes((uint64_t)status.st_size),
                  status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec, status.st_nlink > 1};
    return true;
}

// Leaves the most recently used files that fit in `room`. Evicting a held one frees nothing yet, so
// those stay up to `most`.
static bool evict(Cache *c, uint64_t room, uint64_t most, Arena *arena, uint64_t *left_bytes,
                  Diag *diag) {
    Strs names;
    TRY(store_list(c->store, c->kept, arena, &names, diag));
    Kept *files = NEW_ARRAY(arena, Kept, names.count);
    size_t i;
    for (i = 0; i < names.count; i++)
        TRY(look_at_kept(arena, path_join(arena, c->kept, names.items[i]), &files[i], diag));
    qsort(files, names.count, sizeof *files, compare_use);
    *left_bytes = 0;
    for (i = 0; i < names.count && *left_bytes + files[i].bytes <= (files[i].is_held ? most : room);
         i++)
        *left_bytes += files[i].bytes;
    for (; i < names.count; i++) TRY(store_remove(c->store, files[i].path, diag));
    return true;
}

static void close_descriptor(void *descriptor) { close(*(int *)descriptor); }

// Counts `bytes` more, and holds the lock until `arena` closes. Evicting a quarter at a time makes
// it rare to look at every file.
static bool make_room(Cache *c, uint64_t bytes, Arena *arena, Diag *diag) {
    int file = open(name_of(arena, c->size_file), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) return succeeded(errno, "open", c->size_file, diag);
    arena_defer(arena, close_descriptor, CLONE(arena, file));
    TRY(succeeded(TEMP_FAILURE_RETRY(flock(file, LOCK_EX)) ? errno : 0, "lock", c->size_file,
                  diag));
    struct {
        uint64_t bytes, boot;
    } counted, now = {.boot = XXH3_64bits(c->boot_id.ptr, c->boot_id.len)};
    bool is_known = pread(file, &counted, sizeof counted, 0) == sizeof counted;
    uint64_t coming = bytes + all_writing_bytes;
    uint64_t most = c->limit_bytes - MIN(coming, c->limit_bytes);
    if (is_known && counted.boot != now.boot) {
        TRY(evict(c, 0, 0, arena, &now.bytes, diag));
    } else if (is_known && counted.bytes <= most) {
        now.bytes = counted.bytes;
    } else {
        TRY(evict(c, most / 4 * 3, most, arena, &now.bytes, diag));
    }
    now.bytes += bytes;
    return succeeded(pwrite(file, &now, sizeof now, 0) < 0 ? errno : 0, "write", c->size_file,
                     diag);
}

static void end_writing(void *bytes) { all_writing_bytes -= *(uint64_t *)bytes; }

bool cache_make_room(Cache *c, uint64_t bytes, Arena *arena, Diag *diag) {
    all_writing_bytes += bytes;
    arena_defer(arena, end_writing, CLONE(arena, bytes));
    Arena *locks = arena_open(arena);
    bool ok = make_room(c, 0, locks, diag);
    arena_close(locks);
    return ok;
}

uint64_t cache_spare_bytes(const Cache *c) { return c->limit_bytes / 4; }

bool cache_reserve(Cache *c, uint64_t bytes) {
    if (c->is_refused) return false;
    if (atomic_fetch_add(&all_reserved_bytes, bytes) + bytes >
        c->limit_bytes - cache_spare_bytes(c)) {
        all_reserved_bytes -= bytes;
        c->is_refused = true;
        return false;
    }
    c->reserved_bytes += bytes;
    return true;
}

static void let_go(void *argument) {
    const Cache *c = argument;
    (void)!store_remove(c->store, c->held, &(Diag){0});
    all_reserved_bytes -= c->reserved_bytes;
}

// After holders that died, or that had a higher limit.
static bool tidy(Cache *c, Str holders, Arena *arena, Diag *diag) {
    Strs abandoned;
    TRY(store_abandoned_folders(c->store, holders, arena, &abandoned, diag));
    EACH (folder, abandoned) TRY(store_remove(c->store, *folder, diag));
    return store_make_folder(c->store, c->kept, diag) && make_room(c, 0, arena, diag);
}

bool cache_open(Store *s, Arena *arena, Cache **out, Diag *diag) {
    Str folder = s->cache_folder, holders = path_join(arena, folder, STR("held"));
    Cache *c = CLONE(arena, (Cache){s, path_join(arena, folder, STR("kept")),
                                    .size_file = path_join(arena, folder, STR("size"))});
    TRY(make_private_folder(arena, folder, diag) &&
        find_limit(arena, folder, &c->limit_bytes, diag) &&
        read_boot_id(s, arena, &c->boot_id, diag));
    Arena *locks = arena_open(arena);
    bool ok = tidy(c, holders, locks, diag);
    arena_close(locks);
    TRY(ok && store_claim_folder(s, holders, arena, &c->held, diag));
    arena_defer(arena, let_go, c);
    *out = c;
    return true;
}

bool cache_open_inner(Cache *outer, Arena *arena, Cache **out, Diag *diag) {
    Str held = str_format(arena, "%.*s/%zu", STR_ARG(outer->held), outer->paths++);
    TRY(succeeded(mkdir(name_of(arena, held), 0700) ? errno : 0, "make", held, diag));
    *out = CLONE(arena, (Cache){outer->store, outer->kept, held, outer->size_file, outer->boot_id,
                                .limit_bytes = outer->limit_bytes});
    arena_defer(arena, let_go, *out);
    return true;
}

static bool find_kept_name(Cache *c, const InFile *object, Str part, Arena *arena, const char **out,
                           Diag *diag) {
    Str url;
    TRY(find_name(c->store, object->path, arena, &url, diag));
    Str key = str_format(arena, "%.*s\n%.*s\n%.*s\n%llu\n%.*s", STR_ARG(c->boot_id), STR_ARG(part),
                         STR_ARG(object->etag), (unsigned long long)object->size, STR_ARG(url));
    XXH128_hash_t hash = XXH3_128bits(key.ptr, key.len);
    *out =
        name_of(arena, str_format(arena, "%.*s/%016llx%016llx", STR_ARG(c->kept),
                                  (unsigned long long)hash.high64, (unsigned long long)hash.low64));
    return true;
}

// DuckDB's messages show this name.
Str cache_new_path(Cache *c, const InFile *object, Arena *arena) {
    Str name = path_name(object->path);
    name = percent_encode(arena, name, "-_.");
    name.len = MIN(name.len, LONGEST_SHOWN_NAME);
    return str_format(arena, "%.*s/%zu-%.*s", STR_ARG(c->held), atomic_fetch_add(&c->paths, 1),
                      STR_ARG(name));
}

// The link also marks it as used now.
bool cache_find(Cache *c, const InFile *object, Str part, Arena *arena, Str *path) {
    Backend *b = c->store->backend;
    const char *kept;
    *path = cache_new_path(c, object, arena);
    return find_kept_name(c, object, part, arena, &kept, &(Diag){0}) &&
           !b->link(b, kept, name_of(arena, *path));
}

static bool keep(Cache *c, const InFile *object, Str part, Str path, Arena *arena, Diag *diag) {
    Backend *b = c->store->backend;
    const char *kept;
    Entry entry;
    TRY(find_kept_name(c, object, part, arena, &kept, diag) &&
        store_stat(c->store, path, &entry, diag));
    if (!object->etag.len || cache_disk_bytes(entry.size) > c->limit_bytes) return true;
    TRY(make_room(c, cache_disk_bytes(entry.size), arena, diag));
    b->remove(b, kept);
    return succeeded(b->link(b, name_of(arena, path), kept), "link", path, diag);
}

bool cache_keep(Cache *c, const InFile *object, Str part, Str path, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = keep(c, object, part, path, arena, diag);
    arena_close(arena);
    return ok;
}

bool store_local_copy(Store *s, Str path, Arena *arena, Str *name, Diag *diag) {
    if (!store_is_remote(s, path)) return store_local_path(s, path, arena, name, diag);
    Cache *cache;
    InFile *object;
    Str copy;
    TRY(cache_open(s, arena, &cache, diag) && store_open_file(s, path, arena, &object, diag));
    TRY(cache_find(cache, object, STR("whole"), arena, &copy) ||
        (copy_open_file(object, copy, arena, diag) &&
         cache_keep(cache, object, STR("whole"), copy, diag)));
    return store_local_path(s, copy, arena, name, diag);
}
