// Paths, links and files in the store.
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fault_backend.h"
#include "sandbox.h"

static bool resolve(Sandbox *box, Store *store, const char *written, PathUse use, Str *out) {
    return store_resolve(store, str_from(written), use, box->arena, out, &box->diag);
}

static void assert_leads_to(Sandbox *box, Store *store, const char *written, const char *place) {
    Str path, name = {0};
    assert_succeeds(box, resolve(box, store, written, PATH_INPUT, &path) &&
                             store_local_path(store, path, box->arena, &name, &box->diag));
    assert_string_equal(str_to_c(box->arena, name), sandbox_name(box, place));
}

static void make_link(Sandbox *box, const char *link, const char *target) {
    assert_false(symlink(sandbox_name(box, target), sandbox_name(box, link)));
}

static void test_every_spelling_means_a_place_in_the_lake(void **state) {
    static const char *const places[][2] = {
        {"a/./b//c/../d.csv", "lake/a/b/d.csv"},
        {"/two%20words/100%/%zz%4", "lake/two words/100%/%zz%4"},
        {"d:\\in\\a.csv", "lake/in/a.csv"},
        {"ADL://firm.azuredatalakestore.net/in/a.csv", "lake/in/a.csv"},
        {"swebhdfs://firm.azuredatalakestore.net", "lake"},
        {"abfss://raw@firm.dfs.core.windows.net/a.csv", "lake/raw/a.csv"},
        {"https://firm.blob.core.windows.net/raw/a.csv", "lake/raw/a.csv"},
        {"/odd/a://b", "lake/odd/a:/b"},
    };
    Sandbox *box = *state;
    Store *store = sandbox_store(box, box->arena, NULL);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_leads_to(box, store, places[i][0], places[i][1]);
    }
    assert_int_equal(sandbox_count(box, ""), 0);
}

static void test_a_mount_takes_whole_steps_of_one_account(void **state) {
    Sandbox *box = *state;
    Store *store = sandbox_store(box, box->arena, "wasb://raw@firm.blob.core.windows.net/in/");
    assert_leads_to(box, store, "abfss://raw@FIRM.dfs.core.windows.net/in/a", "mounted/a");
    assert_leads_to(box, store, "wasb://raw@firm.blob.core.windows.net/inn/a", "lake/raw/inn/a");
    assert_leads_to(box, store, "wasb://raw@rival.blob.core.windows.net/in/a", "lake/raw/in/a");

    store = sandbox_store(box, box->arena, "/");
    assert_leads_to(box, store, "E:\\a", "mounted/a");
    assert_leads_to(box, store, "/catalog/master", "lake/catalog/master");
}

static void test_no_spelling_leaves_the_lake(void **state) {
    Sandbox *box = *state;
    Store *store = sandbox_store(box, box->arena, NULL);
    static const char *const climbing[] = {"..", "/a/../../b", "%2E%2E%2Fb", "C:\\..\\b"};
    Str path;
    for (size_t i = 0; i < COUNT_OF(climbing); i++) {
        assert_fails(box, resolve(box, store, climbing[i], PATH_INPUT, &path), E_BAD_PATH,
                     "outside");
    }
    assert_fails(box, resolve(box, store, "/a%00b", PATH_INPUT, &path), E_BAD_PATH, "zero byte");
    Str direct = store_path_at(box->arena, STR("file:///a"));
    assert_fails(box, resolve(box, store, str_to_c(box->arena, direct), PATH_INPUT, &path),
                 E_BAD_PATH, "reserved");
}

static void test_links_are_followed_only_inside(void **state) {
    Sandbox *box = *state;
    sandbox_write(box, "lake/catalog/a", "");
    sandbox_write(box, "mounted/a", "");
    sandbox_write(box, "lake-side/a", "");
    make_link(box, "lake/near", "mounted");
    make_link(box, "lake/far", "lake-side");
    make_link(box, "mounted/tables", "lake/catalog");
    Store *store = sandbox_store(box, box->arena, "/m");
    Str text;
    assert_leads_to(box, store, "/near/new/b", "mounted/new/b");
    assert_fails(box, store_read(store, STR("/far/a"), box->arena, &text, &box->diag), E_BAD_PATH,
                 "symbolic link");
    assert_fails(box, resolve(box, store, "/far/new/b", PATH_OUTPUT, &text), E_BAD_PATH,
                 "symbolic link");
    assert_fails(box, resolve(box, store, "/m/tables/b", PATH_OUTPUT, &text), E_BAD_PATH,
                 "catalog/");

    assert_succeeds(box, store_remove(store, STR("/near"), &box->diag));
    assert_int_equal(sandbox_count(box, "mounted/a"), 1);
}

static void test_files_that_are_looked_at_together_follow_links_only_inside(void **state) {
    Sandbox *box = *state;
    sandbox_write(box, "lake/in/plain", "1");
    sandbox_write(box, "mounted/a", "22");
    sandbox_write(box, "lake-side/a", "333");
    make_link(box, "lake/in/near", "mounted/a");
    make_link(box, "lake/in/far", "lake-side/a");
    Store *store = sandbox_store(box, box->arena, "/m");
    Str paths[] = {STR("/in/plain"), STR("/in/near"), STR("/in/none"),
                   STR("/m/a"),      STR("/none/a"),  STR("/in/far")};
    Entry found[COUNT_OF(paths)];
    const uint64_t sizes[] = {1, 2, 0, 2, 0};
    assert_succeeds(box,
                    store_stat_files(store, (Strs){paths, COUNT_OF(sizes), 0}, found, &box->diag));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(found[i].kind, sizes[i] ? ENTRY_FILE : ENTRY_MISSING);
        assert_int_equal(found[i].size, sizes[i]);
    }
    assert_fails(box, store_stat_files(store, (Strs){paths, COUNT_OF(paths), 0}, found, &box->diag),
                 E_BAD_PATH, "symbolic link");
}

static void test_a_pinned_file_outlives_its_name(void **state) {
    Sandbox *box = *state;
    sandbox_write(box, "lake/a", "old");
    assert_false(chmod(sandbox_name(box, "lake/a"), 0600));
    Store *store = sandbox_store(box, box->arena, NULL);
    InFile *file;
    bool moved;
    char bytes[4] = "";
    assert_succeeds(box, store_open_file(store, STR("/a"), box->arena, &file, &box->diag));
    assert_succeeds(box, store_create(store, STR("/a"), STR("lost"), &moved, &box->diag) && !moved);
    assert_succeeds(box, store_put(store, STR("/a"), STR("newer"), STR("/"), MOVE_REPLACING, &moved,
                                   &box->diag));
    assert_succeeds(box, in_file_read(file, 0, bytes, 3, &box->diag));
    assert_string_equal(bytes, "old");
    assert_string_equal(sandbox_read(box, "lake/a"), "newer");
    assert_int_equal(sandbox_count(box, "lake/"), 1);

    struct stat status;
    assert_false(stat(sandbox_name(box, "lake/a"), &status));
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void test_a_failed_early_sync_fails_the_file(void **state) {
    Sandbox *box = *state;
    Store *store = sandbox_store(box, box->arena, NULL);
    FaultBackend *faults = NEW(box->arena, FaultBackend);
    *faults = fault_backend();
    store_set_backend(store, &faults->backend);
    Arena *arena = arena_open(box->arena);
    OutFile *file;
    Str bytes = {arena_alloc(arena, 16 << 20), 16 << 20};
    assert_succeeds(box, store_new_file(store, STR("/a"), arena, &file, &box->diag));
    faults->failing_call = faults->calls + 2;
    assert_succeeds(box, out_file_write(file, 0, bytes, &box->diag));
    assert_fails(box, out_file_finish(file, &box->diag), E_STORAGE, "cannot write \"/a\"");
    arena_close(arena);
    assert_int_equal(sandbox_count(box, "lake/a"), 0);
}

static void test_scratch_space_leaves_nothing_behind(void **state) {
    Sandbox *box = *state;
    setenv("TMPDIR", sandbox_name(box, ""), true);
    Arena *arena = arena_open(box->arena);
    Store *store = sandbox_store(box, arena, NULL);
    Str scratch;
    SpillFile *spill;
    assert_succeeds(box, store_scratch_folder(store, &scratch, &box->diag));
    assert_succeeds(box, store_new_spill(store, arena, &spill, &box->diag));
    assert_int_equal(sandbox_count(box, "lake"), 0);
    arena_close(arena);
    unsetenv("TMPDIR");
    assert_int_equal(sandbox_count(box, ""), 0);

    sandbox_write(box, "lake/_tarn/scratch/of-a-killed-process/spill", "");
    arena = arena_open(box->arena);
    assert_succeeds(box,
                    store_scratch_folder(sandbox_store(box, arena, NULL), &scratch, &box->diag));
    assert_succeeds(box,
                    store_scratch_folder(sandbox_store(box, arena, NULL), &scratch, &box->diag));
    assert_int_equal(sandbox_count(box, "scratch/"), 2);
    arena_close(arena);
    assert_int_equal(sandbox_count(box, "scratch"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_every_spelling_means_a_place_in_the_lake),
        SANDBOX_TEST(test_a_mount_takes_whole_steps_of_one_account),
        SANDBOX_TEST(test_no_spelling_leaves_the_lake),
        SANDBOX_TEST(test_links_are_followed_only_inside),
        SANDBOX_TEST(test_files_that_are_looked_at_together_follow_links_only_inside),
        SANDBOX_TEST(test_a_pinned_file_outlives_its_name),
        SANDBOX_TEST(test_a_failed_early_sync_fails_the_file),
        SANDBOX_TEST(test_scratch_space_leaves_nothing_behind),
    };
    return cmocka_run_group_tests_name("store", tests, NULL, NULL);
}
