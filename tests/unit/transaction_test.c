// Transactions of many statements, #temp tables, ids and IDENTITY.
#include "trial_job.h"

#define SETUP "+d +d.dbo.t +d.dbo.u @d.dbo.t/1 @d.dbo.t/2 d.dbo.t/1=5 d.dbo.t/2=6 *d.dbo.v=old"
#define SETUP_VIEW "t[1 2](1=5 2=6) u[]() v:old"

static const char *in_lake(Sandbox *box, const char *objects) {
    return str_to_c(box->arena, str_format(box->arena, "d.dbo{%s} master.dbo{}", objects));
}

static void test_statements_settle_or_are_undone(void **state) {
    static const struct {
        const char *steps, *objects;
    } transactions[] = {
        {"d.dbo.t/1=7 ; !d.dbo.t *d.dbo.v=new +d.dbo.w /x=1 <", "t[1 2](1=5 1=7 2=6) u[]() v:old"},
        {"-d <", SETUP_VIEW},
        {">d.dbo.t=d.dbo.w <", SETUP_VIEW},
        {"-d.dbo.t +d.dbo.t d.dbo.t/1=1 < ~d.dbo.v <", SETUP_VIEW},
        {">d.dbo.t=d.dbo.w ; >d.dbo.w=d.dbo.t", SETUP_VIEW},
        {">d.dbo.t=d.dbo.T", "T[1 2](1=5 2=6) u[]() v:old"},
        {"d.dbo.t/1=7 ; &d.dbo.t/1 d.dbo.t/1=8", "t[1 2](1=8 2=6) u[]() v:old"},
        {"%d.dbo.t/1=1 ; %d.dbo.t/1=3 ; %d.dbo.t/2=6", "t[1 2](1=5-3) u[]() v:old"},
        {"%d.dbo.t/1=2 ; @d.dbo.u/1 ^d.dbo.t/1=d.dbo.u", "t[1 2](2=6) u[1](1=5-2) v:old"},
        {"-d.dbo.t ; *d.dbo.t=view ; ~d.dbo.v ; +d.dbo.v", "t:view u[]() v[]()"},
    };
    Sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(transactions); i++) {
        sandbox_empty(box);
        trial_run(box, SETUP);
        TrialJob *job = trial_open(box);
        assert_succeeds(box, trial_begin(job) && trial_steps(job, transactions[i].steps) &&
                                 trial_steps(job, ";"));
        assert_string_equal(trial_view(job), in_lake(box, transactions[i].objects));
        assert_succeeds(box, trial_commit(job));
        trial_close(job);
        assert_string_equal(trial_lake(box), in_lake(box, transactions[i].objects));
        assert_string_equal(sandbox_read(box, "lake/x"), "");
    }
}

static void test_what_is_added_and_then_removed_leaves_no_trace(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    int entries = sandbox_count(box, "");
    trial_run(box, "d.dbo.t/3=9 ; %d.dbo.t/3=1 ; &d.dbo.t/3 ; *d.dbo.w=a ; ~d.dbo.w");
    assert_int_equal(sandbox_count(box, ""), entries);
}

static void test_masked_files_share_one_vector_file(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    trial_run(box, "%d.dbo.t/1=1 ; %d.dbo.t/1=2 %d.dbo.t/2=3");
    assert_int_equal(sandbox_count(box, "deletion_vector_"), 1);
    assert_string_equal(trial_lake(box), in_lake(box, "t[1 2](1=5-2 2=6-3) u[]() v:old"));
}

static void run(TrialJob *job, const char *steps) {
    assert_succeeds(job->box, trial_begin(job) && trial_steps(job, steps) && trial_commit(job));
}

static void assert_temp_tables(TrialJob *job, const char *expected) {
    assert_succeeds(job->box, trial_begin(job));
    assert_string_equal(trial_temp_view(job), expected);
}

static void test_temp_tables_follow_commits_and_are_never_synced(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    TrialJob *job = trial_open(box);
    run(job, "+tempdb.dbo.a +tempdb.dbo.b tempdb.dbo.a/1=4 tempdb.dbo.b/1=5");
    run(job, "%tempdb.dbo.a/1=1 -tempdb.dbo.b ; >tempdb.dbo.a=tempdb.dbo.c");
    run(job, "%tempdb.dbo.c/1=2 tempdb.dbo.c/2=3");
    run(job, "&tempdb.dbo.c/2");
    assert_succeeds(box, trial_begin(job) && trial_steps(job, "!tempdb.dbo.c +tempdb.dbo.e ;"));
    assert_temp_tables(job, "tempdb.dbo{c[1](1=4-2)}");
    assert_int_equal(job->faults.syncs, 0);
    assert_int_equal(sandbox_count(box, ".parquet"), 3);

    assert_succeeds(box, trial_steps(job, "-tempdb.dbo.c *d.dbo.w=mine"));
    trial_run(box, "*d.dbo.w=theirs");
    assert_fails(box, trial_commit(job), E_CONFLICT, "created d.dbo.w");
    assert_temp_tables(job, "tempdb.dbo{c[1](1=4-2)}");
    trial_close(job);
    assert_int_equal(sandbox_count(box, "tempdb"), 0);
}

static int64_t insert_rows(Sandbox *box, const char *steps) {
    TrialJob *job = trial_open(box);
    run(job, steps);
    trial_close(job);
    return job->reserved;
}

static void test_identity_steps_are_given_out_once(void **state) {
    Sandbox *box = *state;
    assert_int_equal(insert_rows(box, SETUP " #d.dbo.t=2"), 0);
    assert_int_equal(insert_rows(box, "#d.dbo.t=1 #d.dbo.t=1 #d.dbo.t=1 #d.dbo.t=1 d.dbo.t/1=1"),
                     5);
    TrialJob *slow = trial_open(box);
    assert_succeeds(box, trial_begin(slow) && trial_steps(slow, "#d.dbo.t=2 d.dbo.t/1=2"));
    assert_int_equal(slow->reserved, 6);
    assert_int_equal(insert_rows(box, "#d.dbo.t=3 d.dbo.t/1=3"), 8);
    assert_succeeds(box, trial_commit(slow));
    trial_close(slow);

    // The counters are not synced, so a power cut may take them.
    assert_succeeds(
        box, store_remove(sandbox_store(box, box->arena, NULL), STR(COUNTERS_FOLDER), &box->diag));
    trial_run(box, "&d.dbo.t/1 ; >d.dbo.t=d.dbo.w");
    assert_int_equal(insert_rows(box, "#d.dbo.w=1 d.dbo.w/1=1"), 11);
    assert_int_equal(insert_rows(box, "!d.dbo.w < #d.dbo.w=1 d.dbo.w/1=1"), 12);
    trial_run(box, "!d.dbo.w");
    assert_int_equal(insert_rows(box, "#d.dbo.w=1 d.dbo.w/1=1"), 0);
}

static int32_t table_id(Sandbox *box, const char *name) {
    TrialJob *job = trial_open(box);
    const Table *table = NULL;
    ObjectName whole = {STR("d"), STR("dbo"), str_from(name)};
    assert_succeeds(
        box, trial_begin(job) && catalog_open_table(job->transaction, whole, &table, job->diag));
    int32_t id = table ? table->stamp.id : 0;
    trial_close(job);
    assert_true(id > 0);
    return id;
}

static void test_ids_differ_between_racing_jobs_and_follow_a_swap(void **state) {
    Sandbox *box = *state;
    trial_run(box, "+d");
    TrialJob *slow = trial_open(box);
    assert_succeeds(box, trial_begin(slow) && trial_steps(slow, "+d.dbo.a"));
    trial_run(box, "+d.dbo.b");
    assert_succeeds(box, trial_commit(slow));
    trial_close(slow);
    int32_t a = table_id(box, "a"), b = table_id(box, "b");
    assert_int_not_equal(a, b);
    trial_run(box, ">d.dbo.a=d.dbo.c ; >d.dbo.b=d.dbo.a ; >d.dbo.c=d.dbo.b");
    assert_int_equal(table_id(box, "a"), b);
    assert_int_equal(table_id(box, "b"), a);
}

static void test_definitions_outlive_the_journal_but_not_their_schema(void **state) {
    Sandbox *box = *state;
    trial_run(box, "+d *d.dbo.v=kept +d.s *d.s.v=dropped");
    trial_run(box, "-d.s");
    assert_succeeds(
        box, store_remove(sandbox_store(box, box->arena, NULL), STR(SYSTEM_FOLDER), &box->diag));
    assert_string_equal(trial_lake(box), in_lake(box, "v:kept"));
    sandbox_write(box, "lake/catalog/d/dbo/v@view.json", "{");
    TrialJob *job = trial_open(box);
    run(job, "*d.dbo.w=fine");
    assert_fails(box, trial_begin(job) && trial_steps(job, "*d.dbo.v=new"), E_CORRUPT,
                 "v@view.json");
    trial_close(job);
}

static void test_the_state_database_is_stored_but_not_listed(void **state) {
    Sandbox *box = *state;
    trial_run(box, "+state.dbo.t state.dbo.t/1=1 *state.dbo.v=old");
    TrialJob *slow = trial_open(box);
    assert_succeeds(box, trial_begin(slow) && trial_steps(slow, "*state.dbo.v=mine"));
    trial_run(box, "*state.dbo.v=theirs -state.dbo.t");
    assert_fails(box, trial_commit(slow), E_CONFLICT, "changed " STATE_DATABASE ".dbo.v");
    assert_fails(box, trial_begin(slow) && trial_steps(slow, "+state"), E_NAME_TAKEN, "exists");
    trial_close(slow);
    assert_string_equal(trial_lake(box), "master.dbo{}");
    assert_non_null(strstr(sandbox_read(box, "lake/_tarn/state/dbo/v@view.json"), "theirs"));
    assert_int_equal(sandbox_count(box, "_delta_log"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_statements_settle_or_are_undone),
        SANDBOX_TEST(test_what_is_added_and_then_removed_leaves_no_trace),
        SANDBOX_TEST(test_masked_files_share_one_vector_file),
        SANDBOX_TEST(test_temp_tables_follow_commits_and_are_never_synced),
        SANDBOX_TEST(test_identity_steps_are_given_out_once),
        SANDBOX_TEST(test_ids_differ_between_racing_jobs_and_follow_a_swap),
        SANDBOX_TEST(test_definitions_outlive_the_journal_but_not_their_schema),
        SANDBOX_TEST(test_the_state_database_is_stored_but_not_listed),
    };
    return cmocka_run_group_tests_name("transaction", tests, NULL, NULL);
}
