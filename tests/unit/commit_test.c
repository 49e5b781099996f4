// A commit of several tables and outputs, with each storage call failed in turn.
#include "trial_job.h"

#define SETUP \
    "+d +d.dbo.a +d.dbo.b +d.dbo.c +d.dbo.e d.dbo.a/1=1 d.dbo.b/1=2 d.dbo.c/1=3 /out/x=old"
#define JOB                                                                              \
    "d.dbo.a/2=4 !d.dbo.b d.dbo.b/3=5 -d.dbo.c -d.dbo.e +d.dbo.e +d.s +d.s.n d.s.n/1=6 " \
    "/out/x=new /new/y=new /m/z=new"
#define BEFORE "d.dbo{a[1](1=1) b[1](1=2) c[1](1=3) e[]()} master.dbo{}"
#define AFTER "d.dbo{a[1 2](1=1 2=4) b[3](3=5) e[]()} d.s{n[1](1=6)} master.dbo{}"

static void start_again(Sandbox *box) {
    sandbox_empty(box);
    trial_run(box, SETUP);
}

static void assert_outputs(Sandbox *box, bool after) {
    assert_string_equal(sandbox_read(box, "lake/out/x"), after ? "new" : "old");
    assert_string_equal(sandbox_read(box, "lake/new/y"), after ? "new" : "");
    assert_string_equal(sandbox_read(box, "mounted/z"), after ? "new" : "");
}

// Says whether the job has happened, which it must have done wholly or not at all.
static bool has_happened(Sandbox *box) {
    const char *lake = trial_lake(box);
    bool after = !strcmp(lake, AFTER);
    if (!after) assert_string_equal(lake, BEFORE);
    assert_outputs(box, after);
    return after;
}

static bool run_failing(Sandbox *box, const char *steps, FaultMode mode, int call, bool *fired) {
    TrialJob *job = trial_open(box);
    job->faults.mode = mode;
    job->faults.failing_call = call;
    bool ok = trial_begin(job) && trial_steps(job, steps) && trial_commit(job);
    trial_close(job);
    *fired = fault_has_fired(&job->faults);
    assert_true(ok || *fired);
    return ok;
}

static void assert_next_writer_tidies(Sandbox *box) {
    trial_run(box, "+tidy");
    assert_int_equal(sandbox_count(box, "staging/"), 0);
    assert_int_equal(sandbox_count(box, ".tarn-"), 0);
}

// Says whether the failed call has left anything behind.
static bool check_failed_call(Sandbox *box, FaultMode mode, int call, bool *fired) {
    int entries = sandbox_count(box, "");
    box->diag = (Diag){0};
    bool ok = run_failing(box, JOB, mode, call, fired);
    bool admits_doubt = strstr(box->diag.hint, "may have committed");
    if (has_happened(box)) {
        assert_true(ok || admits_doubt);
    } else {
        assert_false(ok);
        if (mode == FAULT_ONCE) assert_int_equal(sandbox_count(box, ".parquet"), 3);
        if (sandbox_count(box, "") == entries) return false;
    }
    assert_next_writer_tidies(box);
    return true;
}

static void test_any_failed_call_leaves_before_or_after(void **state) {
    Sandbox *box = *state;
    start_again(box);
    for (FaultMode mode = 0; mode < FAULT_MODES; mode++) {
        bool fired = true;
        for (int call = 1; fired; call++) {
            if (check_failed_call(box, mode, call, &fired)) start_again(box);
        }
    }
}

#define SWAP_SETUP "+d +d.dbo.a +d.dbo.n d.dbo.a/1=1 d.dbo.n/1=5 *d.dbo.v=old *d.dbo.w=old"
#define SWAP ">d.dbo.a=d.dbo.o ; >d.dbo.n=d.dbo.a ; %d.dbo.a/1=2 #d.dbo.a=3 *d.dbo.v=new ~d.dbo.w"
#define BEFORE_SWAP "d.dbo{a[1](1=1) n[1](1=5) v:old w:old} master.dbo{}"
#define AFTER_SWAP "d.dbo{a[1](1=5-2) o[1](1=1) v:new} master.dbo{}"

static void test_a_swap_loses_nothing_at_any_crash(void **state) {
    Sandbox *box = *state;
    bool fired = true;
    for (int call = 1; fired; call++) {
        sandbox_empty(box);
        trial_run(box, SWAP_SETUP);
        bool ok = run_failing(box, SWAP, FAULT_CRASH, call, &fired);
        const char *lake = trial_lake(box);
        if (ok || strcmp(lake, BEFORE_SWAP) != 0) assert_string_equal(lake, AFTER_SWAP);
    }
}

static TrialJob *crashing_job;
static const char *crash_before;

static void crash_at_move(const char *to) {
    if (!strstr(to, crash_before)) return;
    crashing_job->faults.mode = FAULT_CRASH;
    crashing_job->faults.failing_call = crashing_job->faults.calls;
}

// Leaves the job committed, and published up to the move to `target`.
static void crash_while_publishing(Sandbox *box, const char *target) {
    start_again(box);
    TrialJob *job = crashing_job = trial_open(box);
    crash_before = target;
    job->faults.before_move = crash_at_move;
    assert_succeeds(box, trial_begin(job) && trial_steps(job, JOB));
    assert_false(trial_commit(job));
    trial_close(job);
}

#define APPEND_BY_OTHER \
    "{\"add\":{\"path\":\"other\",\"size\":9,\"partitionValues\":{\"part\":\"7\"}}}\n"

static void append_as_other_engine(Sandbox *box, const char *table) {
    Str folder = str_format(box->arena, "lake/catalog/d/dbo/%s", table);
    Str commit =
        str_format(box->arena, "%.*s/_delta_log/00000000000000000001.json", STR_ARG(folder));
    sandbox_write(box, str_to_c(box->arena, str_format(box->arena, "%.*s/other", STR_ARG(folder))),
                  "");
    sandbox_write(box, str_to_c(box->arena, commit), APPEND_BY_OTHER);
}

static void test_recovery_survives_any_failed_call(void **state) {
    Sandbox *box = *state;
    bool fired = true;
    for (int call = 1; fired; call++) {
        crash_while_publishing(box, "/b/_delta_log/");
        run_failing(box, "", FAULT_CRASH, call, &fired);
        assert_true(has_happened(box));
    }
}

static void test_a_read_only_opener_sees_the_lake_before(void **state) {
    Sandbox *box = *state;
    crash_while_publishing(box, "/out/x");
    int entries = sandbox_count(box, "");
    TrialJob *job = trial_open(box);
    job->faults.read_only = true;
    assert_succeeds(box, trial_begin(job));
    assert_string_equal(trial_view(job), BEFORE);
    trial_close(job);
    assert_int_equal(sandbox_count(box, ""), entries);
    assert_true(has_happened(box));
}

static void test_an_append_goes_after_another_engines_commit(void **state) {
    Sandbox *box = *state;
    crash_while_publishing(box, "/a/_delta_log/");
    append_as_other_engine(box, "a");
    assert_string_equal(trial_lake(box),
                        "d.dbo{a[1 2 7](1=1 2=4 7=9) b[3](3=5) e[]()} d.s{n[1](1=6)} master.dbo{}");
    assert_outputs(box, true);
}

static void test_a_conflict_with_another_engine_undoes_the_job(void **state) {
    Sandbox *box = *state;
    bool fired = true;
    for (int call = 1; fired; call++) {
        crash_while_publishing(box, "/e/_delta_log/");
        append_as_other_engine(box, "e");
        run_failing(box, "", FAULT_CRASH, call, &fired);
        assert_string_equal(trial_lake(box),
                            "d.dbo{a[1](1=1) b[1](1=2) c[1](1=3) e[7](7=9)} master.dbo{}");
        assert_outputs(box, false);
        assert_next_writer_tidies(box);
    }
}

static void overtake_at_move(const char *to) {
    if (!strstr(to, "/b/_delta_log/")) return;
    append_as_other_engine(crashing_job->box, "b");
}

static void test_a_job_that_is_overtaken_while_publishing_fails(void **state) {
    Sandbox *box = *state;
    start_again(box);
    TrialJob *job = crashing_job = trial_open(box);
    job->faults.before_move = overtake_at_move;
    assert_succeeds(
        box, trial_begin(job) && trial_steps(job, "+d.dbo.n d.dbo.a/1=4 !d.dbo.b /out/x=new"));
    assert_fails(box, trial_commit(job), E_CONFLICT, "changed d.dbo.b");
    trial_close(job);
    assert_string_equal(trial_lake(box),
                        "d.dbo{a[1](1=1) b[1 7](1=2 7=9) c[1](1=3) e[]()} master.dbo{}");
    assert_outputs(box, false);
}

// Another engine rewrites the file that the job has just put in a, and then gets into b first.
static void build_on_job_at_move(const char *to) {
    if (!strstr(to, "/b/_delta_log/")) return;
    Sandbox *box = crashing_job->box;
    const char *log = "lake/catalog/d/dbo/a/_delta_log/0000000000000000000";
    const char *done = sandbox_read(box, str_format(box->arena, "%s1.json", log).ptr);
    Str add = str_from(strstr(done, "{\"add\"") + strlen("{\"add\""));
    sandbox_write(box, "lake/catalog/d/dbo/a/other", "");
    sandbox_write(box, str_format(box->arena, "%s2.json", log).ptr,
                  str_format(box->arena, APPEND_BY_OTHER "{\"remove\"%.*s", STR_ARG(add)).ptr);
    append_as_other_engine(box, "b");
}

static void test_an_undo_repeats_no_rows_that_another_engine_has_rewritten(void **state) {
    Sandbox *box = *state;
    start_again(box);
    TrialJob *job = crashing_job = trial_open(box);
    job->faults.before_move = build_on_job_at_move;
    assert_succeeds(box,
                    trial_begin(job) && trial_steps(job, "!d.dbo.a d.dbo.a/1=4 !d.dbo.c !d.dbo.b"));
    assert_fails(box, trial_commit(job), E_STORAGE, "change to /catalog/d/dbo/a, which stays");
    trial_close(job);
    assert_string_equal(trial_lake(box),
                        "d.dbo{a[7](7=9) b[1 7](1=2 7=9) c[1](1=3) e[]()} master.dbo{}");
}

static void test_recovery_keeps_a_file_that_changed_after_the_crash(void **state) {
    Sandbox *box = *state;
    crash_while_publishing(box, "/out/x");
    sandbox_write(box, "lake/out/x", "edited");
    assert_string_equal(trial_lake(box), AFTER);
    assert_string_equal(sandbox_read(box, "lake/out/x"), "edited");
    assert_string_equal(sandbox_read(box, "mounted/z"), "new");
}

static void test_a_cancelled_job_leaves_no_trace(void **state) {
    Sandbox *box = *state;
    TrialJob *job = trial_open(box);
    assert_succeeds(box, trial_begin(job) && trial_steps(job, SETUP " /m/deep/z=new"));
    job->runtime.cancelled = true;
    assert_fails(box, trial_commit(job), E_CANCELLED, "");
    trial_close(job);
    assert_int_equal(sandbox_count(box, ""), 0);
}

static void test_a_small_job_syncs_little(void **state) {
    Sandbox *box = *state;
    start_again(box);
    TrialJob *job = trial_open(box);
    assert_succeeds(box, trial_begin(job) && trial_steps(job, "d.dbo.a/1=1") && trial_commit(job));
    trial_close(job);
    assert_in_range(job->faults.syncs, 6, 10);  // Three files, and the folders that name them.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_any_failed_call_leaves_before_or_after),
        SANDBOX_TEST(test_a_swap_loses_nothing_at_any_crash),
        SANDBOX_TEST(test_recovery_survives_any_failed_call),
        SANDBOX_TEST(test_a_read_only_opener_sees_the_lake_before),
        SANDBOX_TEST(test_an_append_goes_after_another_engines_commit),
        SANDBOX_TEST(test_a_conflict_with_another_engine_undoes_the_job),
        SANDBOX_TEST(test_a_job_that_is_overtaken_while_publishing_fails),
        SANDBOX_TEST(test_an_undo_repeats_no_rows_that_another_engine_has_rewritten),
        SANDBOX_TEST(test_recovery_keeps_a_file_that_changed_after_the_crash),
        SANDBOX_TEST(test_a_cancelled_job_leaves_no_trace),
        SANDBOX_TEST(test_a_small_job_syncs_little),
    };
    return cmocka_run_group_tests_name("commit", tests, NULL, NULL);
}
