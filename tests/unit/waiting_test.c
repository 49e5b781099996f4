// Jobs on threads of one process that wait for the journal and for one another's turns.
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>

#include "catalog/journal.h"
#include "catalog/turns.h"
#include "trial_job.h"

#define SETUP "+d +d.dbo.a +d.dbo.b d.dbo.a/1=1"
#define TABLES(text) "d.dbo{" text "} master.dbo{}"

typedef struct {
    TrialJob *job;
    bool (*run)(TrialJob *job);
    pthread_t thread;
    Diag diag;
    bool succeeded;
    atomic_bool ended;
} Waiter;

static void *run_waiter(void *argument) {
    Waiter *w = argument;
    w->succeeded = w->run(w->job);
    w->ended = true;
    return NULL;
}

// Returns once the job waits for a lock.
static Waiter *start_waiter(TrialJob *job, bool (*run)(TrialJob *job)) {
    Waiter *w = CLONE(job->box->arena, (Waiter){job, .run = run});
    job->diag = &w->diag;
    assert_false(pthread_create(&w->thread, NULL, run_waiter, w));
    while (!job->faults.waits && !w->ended) sched_yield();
    assert_false(w->ended);
    return w;
}

static bool await_waiter(Waiter *w) { return !pthread_join(w->thread, NULL) && w->succeeded; }

static TrialJob *job_before_commit(Sandbox *box, const char *steps) {
    TrialJob *job = trial_open(box);
    assert_succeeds(box, trial_begin(job) && trial_steps(job, steps));
    return job;
}

static Arena *hold_journal(Sandbox *box, LockMode mode) {
    Arena *held = arena_open(box->arena);
    Lake lake = {NEW(held, Runtime), .store = sandbox_store(box, box->arena, NULL)};
    bool locked;
    assert_succeeds(box, journal_lock(&lake, mode, held, &locked, &box->diag) && locked);
    return held;
}

static void test_a_reader_does_not_overtake_a_waiting_writer(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    TrialJob *writing = job_before_commit(box, "d.dbo.a/1=2"), *reading = trial_open(box);
    Arena *held = hold_journal(box, LOCK_SHARED);
    Waiter *writer = start_waiter(writing, trial_commit),
           *reader = start_waiter(reading, trial_begin);
    arena_close(held);
    assert_true(await_waiter(writer) && await_waiter(reader));
    assert_string_equal(trial_view(reading), TABLES("a[1](1=1 1=2) b[]()"));
    trial_close(writing);
    trial_close(reading);
}

static nlink_t thread_links(void) {
    struct stat tasks;
    assert_false(stat("/proc/self/task", &tasks));
    return tasks.st_nlink;
}

static void test_a_wait_can_be_cancelled_and_leaves_the_lock_free(void **state) {
    Sandbox *box = *state;
    trial_run(box, SETUP);
    TrialJob *job = job_before_commit(box, "d.dbo.a/1=2");
    Arena *held = hold_journal(box, LOCK_EXCLUSIVE);
    nlink_t links = thread_links();
    Waiter *writer = start_waiter(job, trial_commit);
    job->runtime.cancelled = true;
    assert_false(await_waiter(writer));
    assert_int_equal(writer->diag.code, E_CANCELLED);
    arena_close(held);
    // The thread that was left waiting uses the job's back end until it ends.
    while (thread_links() > links) sched_yield();
    trial_run(box, "d.dbo.b/1=3");
    assert_string_equal(trial_lake(box), TABLES("a[1](1=1) b[1](1=3)"));
    trial_close(job);
}

static void test_a_job_in_its_turn_is_not_overtaken(void **state) {
    Sandbox *box = *state;
    const char *replace = "!d.dbo.a d.dbo.a/1=5";
    trial_run(box, SETUP);
    TrialJob *slow = job_before_commit(box, replace);
    Strs needed = turns_needed(slow->transaction, box->arena);
    Arena *turns = arena_open(NULL);
    assert_succeeds(box, turns_take(slow->store, &slow->runtime, needed, turns, &box->diag) &&
                             trial_begin(slow) && trial_steps(slow, replace));
    transaction_hold_turns(slow->transaction, turns);

    TrialJob *quick = job_before_commit(box, "d.dbo.a/1=2");
    Waiter *appender = start_waiter(quick, trial_commit);
    trial_run(box, "d.dbo.b/1=3");
    assert_succeeds(box, trial_commit(slow));
    trial_close(slow);
    assert_true(await_waiter(appender));
    trial_close(quick);
    assert_string_equal(trial_lake(box), TABLES("a[1](1=2 1=5) b[1](1=3)"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_a_reader_does_not_overtake_a_waiting_writer),
        SANDBOX_TEST(test_a_wait_can_be_cancelled_and_leaves_the_lock_free),
        SANDBOX_TEST(test_a_job_in_its_turn_is_not_overtaken),
    };
    return cmocka_run_group_tests_name("waiting", tests, NULL, NULL);
}
