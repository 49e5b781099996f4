// Large files, whose later blocks go past the page cache.
#include "store/disk/direct.h"

#include <errno.h>

#include "base/runtime.h"
#include "sandbox.h"
#include "store/backend.h"

// Pieces straddle the blocks' edges, and the place where the cache is left.
enum { CACHED_BYTES = 8 * DIRECT_BLOCK_BYTES, PIECE_BYTES = 700001, MOST_FILES = 3 };

// A file system that has no disk to wait for, and may refuse uncached writes.
typedef struct {
    Backend backend;
    int open_error, write_error;
    atomic_int uncached_handle, uncached_writes;
} Disk;

static int disk_open(Backend *b, const char *name, OpenMode mode, int *handle, Entry *entry) {
    Disk *disk = (Disk *)b;
    if (mode == OPEN_UNCACHED && disk->open_error) return disk->open_error;
    int error = local_backend()->open(b, name, mode, handle, entry);
    if (!error && mode == OPEN_UNCACHED) disk->uncached_handle = *handle;
    return error;
}

static int disk_write(Backend *b, int handle, uint64_t offset, Str bytes) {
    Disk *disk = (Disk *)b;
    if (handle == disk->uncached_handle) {
        disk->uncached_writes++;
        if (disk->write_error) return disk->write_error;
    }
    return local_backend()->write(b, handle, offset, bytes);
}

static int disk_sync(Backend *b, int handle) {
    (void)b, (void)handle;
    return 0;
}

typedef struct {
    Str bytes;
    OutFile *files[MOST_FILES];
    size_t count;
} Files;

// Neighbouring pieces swap places.
static bool write_piece(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    const Files *f = context;
    size_t start = MIN((index ^ 1) * PIECE_BYTES, f->bytes.len);
    Str piece = str_slice(f->bytes, start, MIN(start + PIECE_BYTES, f->bytes.len));
    for (size_t i = 0; i < f->count; i++) TRY(out_file_write(f->files[i], start, piece, diag));
    return true;
}

static bool write_and_compare(Sandbox *box, Store *store, Arena *arena, size_t count, size_t size) {
    const Str paths[MOST_FILES] = {STR("/a"), STR("/b"), STR("/c")};
    uint32_t *words = NEW_ARRAY(arena, uint32_t, size / sizeof *words + 1);
    for (size_t i = 0; i <= size / sizeof *words; i++) words[i] = ~(uint32_t)i;
    Files f = {{(const char *)words, size}, .count = count};
    for (size_t i = 0; i < count; i++) {
        TRY(store_new_file(store, paths[i], arena, &f.files[i], &box->diag));
        out_file_skip_cache(f.files[i]);
    }
    TRY(runtime_parallel(&(Runtime){.threads = 3}, size / PIECE_BYTES + 2, write_piece, &f,
                         &box->diag));
    for (size_t i = 0; i < count; i++) {
        Str found;
        TRY(out_file_finish(f.files[i], &box->diag) &&
            store_read(store, paths[i], arena, &found, &box->diag));
        assert_true(str_equal(found, f.bytes));
    }
    return true;
}

static bool write_files(Sandbox *box, Disk *disk, size_t count, size_t size) {
    disk->backend = *local_backend();
    disk->backend.open = disk_open;
    disk->backend.write = disk_write;
    disk->backend.sync = disk_sync;
    disk->uncached_handle = -1;
    sandbox_empty(box);
    Arena *arena = arena_open(box->arena);
    Store *store = sandbox_store(box, arena, NULL);
    store_set_backend(store, &disk->backend);
    bool ok = write_and_compare(box, store, arena, count, size);
    arena_close(arena);
    return ok;
}

static void test_a_file_may_end_anywhere(void **state) {
    static const size_t extras[] = {0, 1, DIRECT_BLOCK_BYTES, 11 * DIRECT_BLOCK_BYTES - 1};
    Sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        assert_succeeds(box, write_files(box, &(Disk){0}, 1, CACHED_BYTES + extras[i]));
}

static void test_more_files_than_may_skip_the_cache(void **state) {
    Sandbox *box = *state;
    assert_succeeds(box, write_files(box, &(Disk){0}, MOST_FILES, 10 * DIRECT_BLOCK_BYTES + 5));
}

static void test_a_file_system_may_refuse_to_skip_its_cache(void **state) {
    Sandbox *box = *state;
    size_t size = 10 * DIRECT_BLOCK_BYTES + 5;
    assert_succeeds(box, write_files(box, &(Disk){.open_error = EINVAL}, 1, size));
    assert_succeeds(box, write_files(box, &(Disk){.write_error = EINVAL}, 1, size));
}

static void test_a_block_that_finds_no_room_fails_the_file(void **state) {
    Sandbox *box = *state;
    Disk disk = {.write_error = ENOSPC};
    bool ok = write_files(box, &disk, 1, 20 * (size_t)DIRECT_BLOCK_BYTES);
    if (disk.uncached_handle < 0) skip();  // The sandbox's file system always caches.
    assert_fails(box, ok, E_STORAGE, "cannot write \"/a\": No space");
    assert_int_equal(disk.uncached_writes, 1);
    assert_int_equal(sandbox_count(box, "lake/a"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_a_file_may_end_anywhere),
        SANDBOX_TEST(test_more_files_than_may_skip_the_cache),
        SANDBOX_TEST(test_a_file_system_may_refuse_to_skip_its_cache),
        SANDBOX_TEST(test_a_block_that_finds_no_room_fails_the_file),
    };
    return cmocka_run_group_tests_name("direct", tests, NULL, NULL);
}
