// Adds a job to the record: whole, or as one more run of an earlier one, or only to the totals.
#include <xxhash.h>

#include "exec/record/internal.h"
#include "usql/usql.h"

enum { MOST_JOBS = 1000, MOST_JOBS_OF_A_STATEMENT = 20, MOST_WEIGHT = 50000 };

static uint64_t mix(uint64_t hash, Str bytes) {
    return XXH3_64bits_withSeed(bytes.ptr, bytes.len, hash);
}

static uint64_t mix_number(uint64_t hash, uint64_t number) {
    return mix(hash, (Str){(const char *)&number, sizeof number});
}

static uint64_t place_signature(const Work *work) {
    uint64_t hash = mix_number((uintptr_t)work->pos.script, work->pos.offset);
    return mix_number(hash, work->connection->record->contents.current_script);
}

// The statements of a procedure share their caller's place, and differ in their plans.
static uint64_t plan_signature(const Work *work, const Job *job, const Plan *plan) {
    uint64_t hash = place_signature(work);
    EACH (pipeline, plan->pipelines) {
        EACH (node, pipeline->nodes) {
            hash = mix_number(hash, (*node)->kind);
            if ((*node)->kind == REL_TABLE) hash = mix(hash, (*node)->table->name.table);
        }
    }
    EACH (write, job->writes) {
        hash = mix_number(hash, write->kind);
        if (write_table(write)) hash = mix(hash, write->name);
    }
    return hash;
}

static json_t *statement_entry(const Contents *all, uint64_t signature) {
    return json_find(all->statements, (Str){(const char *)&signature, sizeof signature});
}

static bool has_room(const Contents *all, uint64_t signature) {
    return json_array_size(all->jobs) < MOST_JOBS && all->weight < MOST_WEIGHT &&
           json_get_integer(statement_entry(all, signature), "count") < MOST_JOBS_OF_A_STATEMENT;
}

// Nothing shows the record of a server's request that only reads.
static bool will_be_seen(const Work *work, const Job *job) {
    bool writes = false;
    EACH (write, job->writes) writes |= write->kind != WRITE_RESULT;
    return work->pos.script && work->environment.transaction &&
           (writes || !work->connection->options.pool);
}

void job_record_begin(Work *work) {
    if (work->pos.script) record_start(work->connection->record);
    feeds_begin(work);
}

Measures *measures_open(Arena *arena, const Job *job, const Plan *plan) {
    return CLONE(arena,
                 (Measures){job, plan, .sources = NEW_ARRAY(arena, Meter, plan->node_count),
                            .profiles = NEW_ARRAY(arena, NodeProfile, plan->node_count),
                            .seconds = NEW_ARRAY(arena, double, plan->pipelines.count),
                            .sinks = NEW_ARRAY(arena, Meter, plan->outlet_count),
                            .spilled_bytes = NEW_ARRAY(arena, uint64_t, plan->pipelines.count)});
}

Measures *job_record_plan(Work *work, const Job *job, const Plan *plan) {
    JobRecord *own = &work->record;
    if (!own->signature) own->signature = plan_signature(work, job, plan);
    if (!own->graph && will_be_seen(work, job) &&
        has_room(&work->connection->record->contents, own->signature))
        own->graph = graph_open(work->arena);
    Measures *measures = measures_open(work->arena, job, plan);
    measures->in_detail = own->graph;
    return measures;
}

void job_record_measures(Work *work, const Measures *measures) {
    JobRecord *own = &work->record;
    if (own->graph) describe_plan(work, measures, own->graph, own->queries + 1);
    own->queries += measures->plan->pipelines.count;
    if (measures->pipelines_done == measures->plan->pipelines.count) feeds_add_plan(work, measures);
}

Str plan_text(Work *work, const Job *job, const Plan *plan) {
    json_t *graph = graph_open(work->arena);
    Builder text = {.arena = work->arena};
    describe_plan(work, measures_open(work->arena, job, plan), graph, 1);
    add_job_tree(&text, graph, json_owned(work->arena, json_object()));
    return builder_str(&text);
}

// A failed job has written nothing, whatever its steps did.
static void drop_writes(JobRecord *own) {
    size_t kept = 0;
    EACH (step, own->steps) {
        if (step->kind < STEP_OUTPUT) own->steps.items[kept++] = *step;
    }
    own->steps.count = kept;
    json_t *tables = json_object_get(own->graph, "tables");
    json_array_clear(json_object_get(own->graph, "writes"));
    for (size_t i = json_array_size(tables); i--;) {
        if (str_is(json_get_str(json_array_get(tables, i), "of"), "written"))
            json_array_remove(tables, i);
    }
}

static void add_counts(json_t *object, const uint64_t counts[COUNTERS]) {
    for (int i = 0; i < COUNTERS; i++) {
        if (!counts[i]) continue;
        json_set_count(object, counter_names[i],
                       (uint64_t)json_get_integer(object, counter_names[i]) + counts[i]);
    }
}

static const char *const step_names[] = {[STEP_EXTRACT] = "extract",
                                         [STEP_SCAN] = "scan",
                                         [STEP_EXCHANGE] = "exchange",
                                         [STEP_OUTPUT] = "output",
                                         [STEP_INSERT] = "insert"};

static json_t *steps_json(Work *work) {
    json_t *steps = json_array();
    EACH (step, work->record.steps) {
        json_t *object =
            json_pack("{ss so? si}", "kind", step_names[step->kind], "name",
                      json_of_str(step->name), "line", job_line(work, NULL, step->pos));
        add_counts(object, step->counts);
        json_array_append_new(steps, object);
    }
    return steps;
}

static Str job_title(Work *work, const json_t *job) {
    const json_t *writes = json_object_get(job, "writes");
    size_t count = json_array_size(writes);
    Str first = json_get_str(json_array_get(writes, 0), "name");
    if (!count && work->environment.language == &usql_language) return work->pos.script->name;
    if (!count) return statement_title(work->arena, work->pos);
    return count == 1
               ? str_format(work->arena, "write %.*s", STR_ARG(first))
               : str_format(work->arena, "write %.*s and %zu more", STR_ARG(first), count - 1);
}

static size_t job_weight(const json_t *job) {
    size_t weight = json_array_size(json_object_get(job, "steps")) +
                    10 * json_array_size(json_object_get(job, "stages"));
    EACH_JSON (table, json_object_get(job, "tables")) {
        weight += json_array_size(json_object_get(table, "partitions")) +
                  json_array_size(json_object_get(table, "buckets")) / 8;
    }
    return weight;
}

static void add_job(Work *work, uint64_t signature, const uint64_t *totals, const Diag *failure) {
    Record *record = work->connection->record;
    Contents *all = &record->contents;
    json_t *job = json_object();
    put_place(record, job, work->pos);
    json_object_update_new(job,
                           json_pack("{sb sf si so so}", "succeeded", !failure, "seconds",
                                     clock_seconds() - work->start_seconds, "runs", 1, "totals",
                                     counts_json(totals), "steps", steps_json(work)));
    if (failure) json_object_set_new(job, "error", error_json(record, failure));
    json_object_update(job, work->record.graph ? work->record.graph : graph_open(work->arena));
    json_set_text(job, "title", job_title(work, job));
    json_array_append_new(all->jobs, job);
    all->weight += job_weight(job);
    json_int_t count = json_get_integer(statement_entry(all, signature), "count");
    json_put(all->statements, (Str){(const char *)&signature, sizeof signature},
             json_pack("{sI sO}", "count", count + 1, "last", job));
}

static void add_run(json_t *job, const Work *work, const uint64_t *totals) {
    json_t *seconds = json_object_get(job, "seconds"), *steps = json_object_get(job, "steps");
    json_real_set(seconds, json_real_value(seconds) + clock_seconds() - work->start_seconds);
    json_set_count(job, "runs", (uint64_t)json_get_integer(job, "runs") + 1);
    add_counts(json_object_get(job, "totals"), totals);
    for (size_t i = 0; i < work->record.steps.count; i++) {
        const Step *step = &work->record.steps.items[i];
        json_t *earlier = json_array_get(steps, i);
        if (str_is(json_get_str(earlier, "kind"), step_names[step->kind]))
            add_counts(earlier, step->counts);
    }
}

void job_record_end(Work *work, const Diag *failure) {
    Record *record = work->connection->record;
    JobRecord *own = &work->record;
    uint64_t totals[COUNTERS] = {0};
    feeds_end(work, !failure);
    if (failure) drop_writes(own);
    EACH (step, own->steps) {
        for (int i = 0; i < COUNTERS; i++) totals[i] += step->counts[i];
    }
    progress_end_job(&record->gauge, totals);
    if (!work->pos.script) return;
    uint64_t signature = (own->signature ? own->signature : place_signature(work)) + !!failure;
    json_t *last = json_object_get(statement_entry(&record->contents, signature), "last");
    if (has_room(&record->contents, signature)) {
        add_job(work, signature, totals, failure);
    } else if (last) {
        add_run(last, work, totals);
    } else {
        record->contents.jobs_left_out++;
    }
}
