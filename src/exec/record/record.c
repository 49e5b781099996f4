// A command's record, from its first script to its end.
#include <stdio.h>

#include "convert/format.h"
#include "exec/record/internal.h"

const char *const counter_names[COUNTERS] = {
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

void json_set_text(json_t *object, const char *key, Str text) {
    if (text.len) json_object_set_new(object, key, json_of_str(text));
}

void json_set_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

json_t *texts_json(Strs texts) {
    json_t *list = json_array();
    EACH (text, texts) json_array_append_new(list, json_of_str(*text));
    return list;
}

json_t *counts_json(const uint64_t counts[COUNTERS]) {
    json_t *object = json_object();
    for (int i = 0; i < COUNTERS; i++) json_set_count(object, counter_names[i], counts[i]);
    return object;
}

Str time_text(Arena *arena, int64_t us) {
    char text[FORMAT_BYTES];
    return str_format(arena, "%.*sZ", (int)(format_timestamp(text, us, 'T', 0) - text), text);
}

// Ids sort by time: the date, the time of day, and milliseconds followed by chance.
static void choose_id(Record *record) {
    char time[FORMAT_BYTES];
    uint16_t chance;
    format_timestamp(time, record->contents.start_us, 'T', 3);
    random_bytes(&chance, sizeof chance);
    snprintf(record->watcher.job_id, sizeof record->watcher.job_id,
             "%.4s%.2s%.2s-%.2s%.2s%.2s-%.3s%03x", time, time + 5, time + 8, time + 11, time + 14,
             time + 17, time + 20, chance & 0xFFFU);
}

static void start_afresh(Record *record) {
    Arena *arena = record->arena;
    arena_reset(arena);
    record->contents = (Contents){.start_us = clock_now_us(),
                                  .start_seconds = clock_seconds(),
                                  .scripts = json_owned(arena, json_array()),
                                  .jobs = json_owned(arena, json_array()),
                                  .statements = json_owned(arena, json_object())};
    choose_id(record);
    pthread_mutex_lock(&record->gauge.lock);
    record->gauge.progress =
        (Progress){.plan_number = record->gauge.progress.plan_number, .fraction = -1};
    pthread_mutex_unlock(&record->gauge.lock);
}

void record_start(Record *record) {
    if (record->contents.end_seconds > 0) start_afresh(record);
}

Record *record_open(Arena *arena, const Runtime *runtime) {
    Record *record = CLONE(arena, (Record){.arena = arena_open(arena),
                                           .gauge.lock = PTHREAD_MUTEX_INITIALIZER,
                                           .runtime = runtime});
    feeds_open(record, arena);
    start_afresh(record);
    return record;
}

void record_begin_script(Record *record, const Script *script, bool is_tsql) {
    record_start(record);
    add_script(record, script, is_tsql);
}

void record_begin_call(Record *record, const Script *script) {
    record_begin_script(record, script, true);
    record->contents.has_parameters = true;
}

bool record_end_script(Record *record, bool ok, const Diag *diag) {
    if (!ok && !record->contents.error)
        record->contents.error = json_owned(record->arena, error_json(record, diag));
    return ok;
}

void connection_end_command(Connection *c) {
    Record *record = c->record;
    Diag diag;
    if (record->contents.end_seconds > 0) return;
    record->contents.end_seconds = clock_seconds();
    lineage_save(c);
    if (record->contents.wrote && !past_job_save(c->store, record, &diag))
        runtime_warn(c->runtime, "the job's record was not kept: %s", diag.message);
}

json_t *record_json(const Record *record) {
    const Contents *all = &record->contents;
    Arena *arena = arena_open(NULL);
    double end_seconds = all->end_seconds > 0 ? all->end_seconds : clock_seconds();
    json_t *whole = json_pack(
        "{si ss* so sf sb sb si sI sO* so sO sO sI}", "format", RECORD_FORMAT, "id",
        all->wrote ? record->watcher.job_id : NULL, "started",
        json_of_str(time_text(arena, all->start_us)), "seconds", end_seconds - all->start_seconds,
        "succeeded", !all->error, "ran", !record->runtime->only_checks, "threads",
        record->runtime->threads, "memory_bytes", (json_int_t)record->runtime->memory_bytes,
        "error", all->error, "totals", counts_json(record->gauge.progress.totals), "scripts",
        all->scripts, "jobs", all->jobs, "jobs_left_out", (json_int_t)all->jobs_left_out);
    arena_close(arena);
    return whole;
}

Str record_json_text(Arena *arena, const json_t *record) {
    size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(6),
           size = json_dumpb(record, NULL, 0, flags);
    char *text = arena_alloc(arena, size + 1);
    text[json_dumpb(record, text, size, flags)] = '\n';
    return (Str){text, size + 1};
}
