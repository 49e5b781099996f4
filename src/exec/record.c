#include "exec/record.h"

#include <jansson.h>

static const char *const counter_names[COUNTERS] = {
    [ROWS_READ] = "rows_read",
    [FILES_READ] = "files_read",
    [PARTITIONS_READ] = "partitions_read",
    [BUCKETS_READ] = "buckets_read",
    [EXCHANGES] = "exchanges",
    [ROWS_WRITTEN] = "rows_written",
    [FILES_WRITTEN] = "files_written",
    [BYTES_WRITTEN] = "bytes_written",
    [ROWS_REJECTED] = "rows_rejected",
};

static const char *const step_names[] = {[STEP_EXTRACT] = "extract",
                                         [STEP_SCAN] = "scan",
                                         [STEP_EXCHANGE] = "exchange",
                                         [STEP_OUTPUT] = "output",
                                         [STEP_INSERT] = "insert"};

// A failed job has written nothing, whatever its steps did.
static json_t *job_json(const JobRecord *job, uint64_t *totals) {
    json_t *steps = json_array();
    EACH (step, job->steps) {
        if (!job->succeeded && step->kind >= STEP_OUTPUT) continue;
        json_t *object = json_pack("{ss so? si}", "kind", step_names[step->kind], "name",
                                   json_stringn(step->name.ptr, step->name.len), "line",
                                   pos_locate(step->pos).line);
        for (int i = 0; i < COUNTERS; i++) {
            totals[i] += step->counts[i];
            if (step->counts[i])
                json_object_set_new(object, counter_names[i],
                                    json_integer((json_int_t)step->counts[i]));
        }
        json_array_append_new(steps, object);
    }
    return json_pack("{so? sb sf so}", "script",
                     json_stringn(job->script->name.ptr, job->script->name.len), "succeeded",
                     job->succeeded, "seconds", job->seconds, "steps", steps);
}

bool record_write_json(const Record *record, FILE *out) {
    uint64_t sums[COUNTERS] = {0};
    json_t *jobs = json_array(), *totals = json_object();
    EACH (job, record->jobs) json_array_append_new(jobs, job_json(job, sums));
    for (int i = 0; i < COUNTERS; i++)
        json_object_set_new(totals, counter_names[i], json_integer((json_int_t)sums[i]));
    json_t *whole = json_pack("{so so}", "totals", totals, "jobs", jobs);
    bool ok =
        !json_dumpf(whole, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) && fputc('\n', out) != EOF;
    json_decref(whole);
    return ok;
}
