// What two jobs that overlap see of each other, and when the later one to commit is refused.
#include <stdio.h>
#include <utime.h>

#include "trial_job.h"

#define SETUP "+d +d.dbo.t +d.dbo.u @d.dbo.t/1 @d.dbo.t/2 d.dbo.t/1=1"
#define BEFORE "d.dbo{t[1 2](1=1) u[]()} master.dbo{}"
#define TABLES(text) "d.dbo{" text "} master.dbo{}"

// `slow` begins first and commits last. With a `refusal`, it fails and the lake is as `quick` left
// it.
typedef struct {
    const char *slow, *quick, *lake, *refusal;
} Race;

static const Race races[] = {
    {"d.dbo.t/1=2", "d.dbo.t/1=3", .lake = TABLES("t[1 2](1=1 1=2 1=3) u[]()")},
    {"d.dbo.t/1=2", "!d.dbo.t", .lake = TABLES("t[1 2](1=2) u[]()")},
    {"d.dbo.t/1=2", "-d.dbo.t +d.dbo.t", .lake = TABLES("t[1](1=2) u[]()")},
    {"?d.dbo.t/1 !d.dbo.t/1", "d.dbo.t/2=3", .lake = TABLES("t[1 2](2=3) u[]()")},
    {"?d.dbo.t d.dbo.u/1=2", "!d.dbo.t", .lake = TABLES("t[1 2]() u[1](1=2)")},
    {"@d.dbo.t/3", "@d.dbo.t/4", .lake = TABLES("t[1 2 3 4](1=1) u[]()")},
    {"+e", "+f", .lake = "d.dbo{t[1 2](1=1) u[]()} e.dbo{} f.dbo{} master.dbo{}"},
    {"?d.dbo.t d.dbo.t/2=2", "d.dbo.t/1=3", .refusal = "changed d.dbo.t"},
    {"?d.dbo.t/2 d.dbo.t/2=2", "d.dbo.t/2=3", .refusal = "changed d.dbo.t"},
    {"?d.dbo.t/1 d.dbo.t/2=2", "!d.dbo.t/1", .refusal = "changed d.dbo.t"},
    {"!d.dbo.u d.dbo.u/1=2", "!d.dbo.u d.dbo.u/1=3", .refusal = "changed d.dbo.u"},
    {"-d.dbo.t", "d.dbo.t/1=3", .refusal = "changed d.dbo.t"},
    {"d.dbo.t/1=2 /x=1", "-d.dbo.t", .refusal = "dropped d.dbo.t"},
    {"+d.dbo.v", "+d.dbo.v", .refusal = "created d.dbo.v"},
    {"+d.dbo.v", "+d.dbo.V", .refusal = "created d.dbo.v"},
    {"+e", "+E", .refusal = "created e"},
    {"+d.dbo.v", "-d", .refusal = "dropped d"},
    {"-d", "+d.dbo.v", .refusal = "created a table in d"},
    {"&d.dbo.t/1", "d.dbo.t/2=3", .lake = TABLES("t[1 2](2=3) u[]()")},
    {"&d.dbo.t/1", "&d.dbo.t/1", .refusal = "changed d.dbo.t"},
    {"%d.dbo.t/1=1", "&d.dbo.t/1", .refusal = "changed d.dbo.t"},
    {"^d.dbo.t/1=d.dbo.u", "!d.dbo.t", .refusal = "changed d.dbo.t"},
    {">d.dbo.t=d.dbo.v", "d.dbo.t/2=3", .refusal = "changed d.dbo.t"},
    {">d.dbo.t=d.dbo.v", "@d.dbo.t/3", .refusal = "changed d.dbo.t"},
    {">d.dbo.t=d.dbo.v", ">d.dbo.t=d.dbo.w", .refusal = "dropped d.dbo.t"},
    {">d.dbo.t=d.dbo.v", ">d.dbo.u=d.dbo.V", .refusal = "created d.dbo.v"},
    {"d.dbo.t/1=2", ">d.dbo.t=d.dbo.v", .refusal = "dropped d.dbo.t"},
    {"#d.dbo.t=1 d.dbo.t/1=2", "!d.dbo.t", .refusal = "restarted the IDENTITY of d.dbo.t"},
    {"$ ?d.dbo.t &d.dbo.t/1 d.dbo.t/1=2", "d.dbo.t/1=3", .lake = TABLES("t[1 2](1=2 1=3) u[]()")},
    {"?d.dbo.t d.dbo.t/1=3", "$ &d.dbo.t/1 d.dbo.t/1=2", .lake = TABLES("t[1 2](1=2 1=3) u[]()")},
    {"$ &d.dbo.t/1 d.dbo.t/1=2", "&d.dbo.t/1", .refusal = "changed d.dbo.t"},
    {"!d.dbo.t", "$ &d.dbo.t/1 d.dbo.t/1=2", .refusal = "changed d.dbo.t"},
    {"*d.dbo.v=a", "*d.dbo.w=b", .lake = TABLES("t[1 2](1=1) u[]() v:a w:b")},
    {"*d.dbo.v=a", "*d.dbo.V=b", .refusal = "created d.dbo.v"},
    {"*d.dbo.v=a", "+d.dbo.v", .refusal = "created d.dbo.v"},
    {"+d.dbo.v", "*d.dbo.v=b", .refusal = "created d.dbo.v"},
    {"*d.dbo.v=a", "-d", .refusal = "dropped d"},
    {"-d", "*d.dbo.v=b", .refusal = "defined an object in d"},
};

// These start from a lake that also has a view, a table for ranges, and files that can be masked in
// part.
static const Race later_races[] = {
    {"*d.dbo.v=a", "*d.dbo.v=b", .refusal = "changed d.dbo.v"},
    {"*d.dbo.v=a", "~d.dbo.v", .refusal = "dropped d.dbo.v"},
    {"~d.dbo.v", "*d.dbo.v=b", .refusal = "changed d.dbo.v"},
    {"~d.dbo.v +d.dbo.v", "~d.dbo.v", .refusal = "dropped d.dbo.v"},
    {"d.dbo.r=2", "|d.dbo.r=5", .refusal = "changed the partitions of d.dbo.r"},
    {"|d.dbo.r=5", "d.dbo.r=2", .refusal = "changed d.dbo.r"},
    {"%d.dbo.u/1=2", "%d.dbo.u/1=3", .refusal = "changed d.dbo.u"},
    {"&d.dbo.u/1", "%d.dbo.u/1=3", .refusal = "changed d.dbo.u"},
    {"?d.dbo.u %d.dbo.u/1=2", "?d.dbo.u %d.dbo.u/2=3", .refusal = "changed d.dbo.u"},
    {"%d.dbo.u/1=2", "%d.dbo.u/2=3", .lake = TABLES("r[]() t[1 2](1=1) u[1 2](1=9-2 2=9-3) v:old")},
};

static void run_race(Sandbox *box, const char *setup, const Race *race) {
    sandbox_empty(box);
    trial_run(box, setup);
    TrialJob *slow = trial_open(box);
    assert_succeeds(box, trial_begin(slow));
    trial_run(box, race->quick);
    const char *expected = race->refusal ? trial_lake(box) : race->lake;
    assert_succeeds(box, trial_steps(slow, race->slow));
    bool committed = trial_commit(slow);
    if (committed && race->refusal) fail_msg("%s committed after %s", race->slow, race->quick);
    if (race->refusal) {
        assert_fails(box, committed, E_CONFLICT, race->refusal);
    } else {
        assert_succeeds(box, committed);
    }
    trial_close(slow);
    assert_string_equal(trial_lake(box), expected);
}

static void test_races(void **state) {
    for (size_t i = 0; i < COUNT_OF(races); i++) run_race(*state, SETUP, &races[i]);
    for (size_t i = 0; i < COUNT_OF(later_races); i++) {
        run_race(*state, SETUP " +d.dbo.r *d.dbo.v=old d.dbo.u/1=9 d.dbo.u/2=9", &later_races[i]);
    }
}

static void test_a_definition_opened_late_is_as_the_job_began(void **state) {
    Sandbox *box = *state;
    trial_run(box, "+d *d.dbo.v=first *d.dbo.w=first +d.dbo.t d.dbo.t/1=1");
    TrialJob *job = trial_open(box);
    assert_succeeds(box, trial_begin(job));
    trial_run(box, "*d.dbo.v=second ~d.dbo.w *d.dbo.x=new >d.dbo.t=d.dbo.w");
    trial_run(box, "*d.dbo.v=third *d.dbo.t=new");
    assert_string_equal(trial_view(job), TABLES("t[1](1=1) v:first w:first"));
    trial_close(job);
}

static void test_a_connection_sees_what_others_have_done_since_its_last_look(void **state) {
    static const char *const others[] = {SETUP,
                                         "d.dbo.t/2=2",
                                         "&d.dbo.t/1 d.dbo.t/1=5",
                                         "%d.dbo.t/1=2",
                                         "@d.dbo.t/3",
                                         "-d.dbo.u",
                                         "-d.dbo.t",
                                         "+d.dbo.t d.dbo.t/4=4",
                                         ">d.dbo.t=d.dbo.u",
                                         "-d.dbo.u +d.dbo.u",
                                         "-d"};
    Sandbox *box = *state;
    TrialJob *job = trial_open(box);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        trial_run(box, others[i]);
        assert_succeeds(box, trial_begin(job));
        assert_string_equal(trial_view(job), trial_lake(box));
    }
    // The table is made again, and reaches the version that the connection last saw.
    for (int size = 1; size <= 2; size++) {
        trial_run(box, size == 1 ? "+d +d.dbo.t d.dbo.t/1=1" : "+d +d.dbo.t d.dbo.t/1=2");
        assert_succeeds(box, trial_begin(job));
        assert_string_equal(trial_view(job), trial_lake(box));
        trial_run(box, "-d");
    }
    trial_close(job);
}

#define FIRST_COMMIT "lake/catalog/d/dbo/%s/_delta_log/00000000000000000000.json"

static void copy_log(Sandbox *box, const char *from, const char *to) {
    char source[128], target[128];
    snprintf(source, sizeof source, FIRST_COMMIT, from);
    snprintf(target, sizeof target, FIRST_COMMIT, to);
    sandbox_write(box, target, sandbox_read(box, source));
}

// Only the listing of a folder that has been still for a while is kept.
static void assert_listing_then_keep_it(TrialJob *job, const char *expected) {
    assert_succeeds(job->box, trial_begin(job));
    assert_string_equal(trial_view(job), expected);
    assert_int_equal(utime(sandbox_name(job->box, "lake/catalog/d/dbo"), &(struct utimbuf){1, 1}),
                     0);
    assert_succeeds(job->box, trial_begin(job));
    assert_string_equal(trial_view(job), expected);
}

static void test_a_kept_listing_follows_every_writer(void **state) {
    Sandbox *box = *state;
    trial_run(box, "+d +d.dbo.a +d.dbo.b");
    TrialJob *job = trial_open(box);
    assert_listing_then_keep_it(job, TABLES("a[]() b[]()"));
    assert_succeeds(box, trial_steps(job, "+d.dbo.undone"));
    assert_listing_then_keep_it(job, TABLES("a[]() b[]()"));
    assert_succeeds(box, trial_steps(job, "-d.dbo.b") && trial_commit(job));
    assert_listing_then_keep_it(job, TABLES("a[]()"));
    copy_log(box, "a", "b");
    assert_listing_then_keep_it(job, TABLES("a[]() b[]()"));
    copy_log(box, "a", "c");
    assert_listing_then_keep_it(job, TABLES("a[]() b[]() c[]()"));
    trial_run(box, "-d.dbo.a");
    assert_listing_then_keep_it(job, TABLES("b[]() c[]()"));
    trial_close(job);
}

static void test_a_table_opened_late_is_as_the_job_began(void **state) {
    Sandbox *box = *state;
    TrialJob *first = trial_open(box), *second = trial_open(box);
    assert_succeeds(box, trial_begin(first));
    trial_run(box, SETUP);
    assert_succeeds(box, trial_begin(second));
    for (int i = 0; i < 12; i++) trial_run(box, "d.dbo.t/2=2 d.dbo.u/2=2");
    trial_run(box, "-d.dbo.t +d.s +d.s.v +e");
    trial_run(box, "+d.dbo.t d.dbo.t/5=5");
    trial_run(box, "-d");
    assert_string_equal(trial_view(first), "master.dbo{}");
    assert_string_equal(trial_view(second), BEFORE);
    trial_close(first);
    trial_close(second);
}

static int buckets_of_u(Sandbox *box) {
    TrialJob *job = trial_open(box);
    const Table *table = NULL;
    ObjectName name = {STR("d"), STR("dbo"), STR("u")};
    assert_succeeds(
        box, trial_begin(job) && catalog_open_table(job->transaction, name, &table, job->diag));
    int buckets = table ? table->layout.buckets : -1;
    trial_close(job);
    return buckets;
}

static void test_the_first_insert_to_commit_settles_the_layout_until_truncate(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    TrialJob *slow = trial_open(box);
    assert_succeeds(box, trial_begin(slow) && trial_steps(slow, "d.dbo.u/1=2"));
    trial_run(box, "d.dbo.u/1=3 d.dbo.u/1=4");
    assert_succeeds(box, trial_commit(slow));
    trial_close(slow);
    assert_int_equal(buckets_of_u(box), 3);
    trial_run(box, "!d.dbo.u/1");
    assert_int_equal(buckets_of_u(box), 3);
    trial_run(box, "d.dbo.u/1=5 !d.dbo.u");
    assert_int_equal(buckets_of_u(box), 0);
}

static void test_a_job_that_changes_nothing_writes_nothing(void **state) {
    Sandbox *box = *state;
    trial_run(box, "+d +d.dbo.t d.dbo.t/1=1 -d");
    assert_int_equal(sandbox_count(box, "lake/"), 0);
    trial_run(box, SETUP);
    int entries = sandbox_count(box, "");
    trial_run(box, "?d.dbo.t !d.dbo.t/2 d.dbo.u/1=1 !d.dbo.u +d.s -d.s");
    assert_int_equal(sandbox_count(box, ""), entries);
}

static void test_a_newer_format_is_refused(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    sandbox_write(box, "lake/_tarn/log/00000000000000000002.json", "{\"format\":999}");
    TrialJob *job = trial_open(box);
    assert_fails(box, trial_begin(job), E_UNSUPPORTED, "format 999");
    trial_close(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_races),
        SANDBOX_TEST(test_a_kept_listing_follows_every_writer),
        SANDBOX_TEST(test_a_definition_opened_late_is_as_the_job_began),
        SANDBOX_TEST(test_a_connection_sees_what_others_have_done_since_its_last_look),
        SANDBOX_TEST(test_a_table_opened_late_is_as_the_job_began),
        SANDBOX_TEST(test_the_first_insert_to_commit_settles_the_layout_until_truncate),
        SANDBOX_TEST(test_a_job_that_changes_nothing_writes_nothing),
        SANDBOX_TEST(test_a_newer_format_is_refused),
    };
    return cmocka_run_group_tests_name("isolation", tests, NULL, NULL);
}
