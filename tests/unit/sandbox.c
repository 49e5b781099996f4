#include "sandbox.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "store/path.h"

enum { MOST_OPEN_FOLDERS = 16, LONGEST_FILE = 1 << 16 };

int sandbox_open(void **state) {
    // Some tests build thousands of lakes, which is much quicker in memory.
    char in_memory[] = "/dev/shm/tarn-test-XXXXXX", on_disk[] = "/tmp/tarn-test-XXXXXX";
    const char *folder = mkdtemp(in_memory) ? in_memory : mkdtemp(on_disk);
    if (!folder) return -1;
    Arena *arena = arena_open(NULL);
    *state = CLONE(arena, (Sandbox){arena, .folder = str_copy(arena, str_from(folder))});
    return 0;
}

static int remove_entry(const char *name, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind;
    return walk->level ? remove(name) : 0;
}

void sandbox_empty(Sandbox *box) {
    assert_false(
        nftw(sandbox_name(box, ""), remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS));
}

int sandbox_close(void **state) {
    Sandbox *box = *state;
    sandbox_empty(box);
    int result = remove(sandbox_name(box, ""));
    arena_close(box->arena);
    return result;
}

const char *sandbox_name(Sandbox *box, const char *relative) {
    return str_to_c(box->arena, path_join(box->arena, box->folder, str_from(relative)));
}

void sandbox_write(Sandbox *box, const char *relative, const char *text) {
    Str name = str_from(sandbox_name(box, relative));
    for (size_t end = box->folder.len + 1; end < name.len; end++) {
        if (name.ptr[end] == '/') mkdir(str_to_c(box->arena, str_slice(name, 0, end)), 0777);
    }
    FILE *file = fopen(name.ptr, "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
}

const char *sandbox_read(Sandbox *box, const char *relative) {
    static char text[LONGEST_FILE];
    FILE *file = fopen(sandbox_name(box, relative), "r");
    if (!file) return "";
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    return str_to_c(box->arena, (Str){text, size});
}

static struct {
    const char *part;
    size_t skipped;
    int found;
} counting;

static int count_entry(const char *name, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind;
    counting.found += walk->level && strstr(name + counting.skipped, counting.part);
    return 0;
}

int sandbox_count(Sandbox *box, const char *part) {
    counting = (__typeof__(counting)){part, box->folder.len, 0};
    assert_false(nftw(sandbox_name(box, ""), count_entry, MOST_OPEN_FOLDERS, FTW_PHYS));
    return counting.found;
}

Store *sandbox_store(Sandbox *box, Arena *arena, const char *mount_prefix) {
    Strs mounts = {0};
    if (mount_prefix) {
        APPEND(arena, &mounts,
               str_format(arena, "%s=%s", mount_prefix, sandbox_name(box, "mounted")));
    }
    Store *store = NULL;
    assert_succeeds(
        box, store_open(arena, str_from(sandbox_name(box, "lake")), mounts, &store, &box->diag));
    return store;
}
