#include "exec/explain.h"

#include "bind/files/file_set.h"
#include "delta/json_tree.h"
#include "plan/stages.h"

static void end_explanation(void *connection) { ((Connection *)connection)->transaction = NULL; }

bool connection_only_explains(Connection *c, Diag *diag) {
    c->runtime->only_checks = true;
    c->explanation =
        CLONE(c->arena, (struct Explanation){.written = json_owned(c->arena, json_object())});
    arena_defer(c->arena, end_explanation, c);
    return connection_begin(c, arena_open(c->arena), DIALECT_TSQL, &c->transaction, diag);
}

// A stamp stays the same through renames.
static Str table_key(const Table *table, int64_t room[2]) {
    room[0] = table->stamp.id;
    room[1] = table->stamp.created_us;
    return (Str){(const char *)room, 2 * sizeof *room};
}

bool explanation_has_written(const Connection *c, const Table *table) {
    return c->explanation && json_find(c->explanation->written, table_key(table, (int64_t[2]){0}));
}

static bool reads_rows(const Plan *plan) {
    EACH (pipeline, plan->pipelines) {
        EACH (node, pipeline->nodes) {
            RelKind kind = (*node)->kind;
            if (kind == REL_TABLE || kind == REL_EXTRACT || kind == REL_REMOTE) return true;
        }
    }
    return false;
}

// A run would fail there. The files may be an earlier job's to write, so this only warns.
static void warn_of_unlisted_files(Runtime *runtime, const Plan *plan) {
    EACH (pipeline, plan->pipelines) {
        EACH (node, pipeline->nodes) {
            if ((*node)->kind == REL_EXTRACT && (*node)->files.list->failure)
                runtime_warn(runtime, "%s", (*node)->files.list->failure->message);
        }
    }
}

static void record_plan(Work *work, const Job *job, const Plan *plan) {
    job_record_measures(work, job_record_plan(work, job, plan));
    EACH (write, job->writes) {
        const Table *table = write_table(write);
        if (table)
            json_put(work->connection->explanation->written, table_key(table, (int64_t[2]){0}),
                     json_true());
    }
}

// Values that come from the catalog alone are computed, since they steer most scripts.
bool explain_plan(Work *work, const Job *job, const Plan *plan, Diag *diag) {
    bool gives_values = job->writes.count == 1 && job->writes.items->sink;
    if (gives_values && !reads_rows(plan)) return run_plan(work, job, plan, diag);
    warn_of_unlisted_files(work->connection->runtime, plan);
    record_plan(work, job, plan);
    work->connection->explanation->lacks_rows = gives_values;
    return !gives_values || fail_unsupported(diag, work->pos, "explaining what depends on rows");
}

bool explain_job(Work *work, Job *job, Diag *diag) {
    Arena *arena = work->arena;
    Plan plan;
    feeds_forget(work);
    plan_job(job, &work->environment, &plan);
    warn_of_unlisted_files(work->connection->runtime, &plan);
    if (work->connection->explanation) {
        record_plan(work, job, &plan);
        return true;
    }
    Rel lines = {.kind = REL_VALUES};
    for (Str rest = plan_text(work, job, &plan); rest.len;) {
        size_t end = (size_t)((const char *)memchr(rest.ptr, '\n', rest.len) - rest.ptr);
        APPEND(arena, &lines.rows,
               EXPRS(arena, expr_string(arena, str_slice(rest, 0, end), NOWHERE)));
        rest = str_slice(rest, end + 1, rest.len);
    }
    Job result = {.maker = job->maker};
    APPEND(arena, &lines.fields, rel_field(&result.maker, STR("explain"), TYPE(STRING)));
    APPEND(arena, &result.writes,
           (Write){.kind = WRITE_RESULT, .rows = rel_new(&result.maker, lines, NULL, NULL)});
    return work_run(work, &result, diag);
}
