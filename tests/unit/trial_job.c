#include "trial_job.h"

#include <roaring/roaring.h>
#include <stdlib.h>

#include "store/path.h"

static Column trial_columns[] = {{.name = {"part", 4}, .type = {.kind = TYPE_INT32}},
                                 {.name = {"n", 1}, .type = {.kind = TYPE_INT32}}};
static int partition_column = 0;

static void ignore_warning(const char *message) { (void)message; }

// With no reader of checkpoints, logs are replayed from their commits.
static bool refuse_checkpoint(ParquetReader *reader, Str path, Strs columns, JsonRowVisitor *visit,
                              void *context, Diag *diag) {
    (void)reader, (void)columns, (void)visit, (void)context;
    return FAIL(diag, E_CORRUPT, NOWHERE, "cannot read %.*s", STR_ARG(path));
}

TrialJob *trial_open(Sandbox *box) {
    Arena *arena = arena_open(NULL);
    TrialJob *job = NEW(box->arena, TrialJob);
    *job = (TrialJob){box,
                      arena,
                      &box->diag,
                      {.threads = 1, .warn = ignore_warning},
                      fault_backend(),
                      .store = sandbox_store(box, arena, "/m")};
    store_set_backend(job->store, &job->faults.backend);
    job->connection = arena;
    job->cache = catalog_cache_open(arena);
    job->temp_tables = temp_tables_open(arena);
    job->arena = arena_open(arena);
    return job;
}

void trial_close(TrialJob *job) { arena_close(job->connection); }

bool trial_begin(TrialJob *job) {
    static ParquetReader reader = {.read_json = refuse_checkpoint};
    arena_reset(job->arena);
    TRY(transaction_begin(job->arena, &job->runtime, job->store, &reader, &job->transaction,
                          job->diag));
    transaction_use_cache(job->transaction, job->cache);
    transaction_attach(job->transaction, job->temp_tables);
    return true;
}

bool trial_commit(TrialJob *job) { return transaction_commit(job->transaction, job->diag); }

static Str take_until(Str *rest, char separator) {
    const char *end = memchr(rest->ptr, separator, rest->len);
    Str taken = {rest->ptr, end ? (size_t)(end - rest->ptr) : rest->len};
    *rest = str_slice(*rest, MIN(taken.len + 1, rest->len), rest->len);
    return taken;
}

static MUST_USE bool write_file(TrialJob *job, Str path, Str bytes) {
    OutFile *file;
    return store_new_file(job->store, path, job->arena, &file, job->diag) &&
           out_file_write(file, 0, bytes, job->diag) && out_file_finish(file, job->diag);
}

static MUST_USE bool create(TrialJob *job, ObjectName name) {
    if (!name.table.len) return catalog_create_namespace(job->transaction, name, job->diag);
    Layout layout = {.distribution = DISTRIBUTION_ROUND_ROBIN,
                     .partition_columns = {&partition_column, 1, 1},
                     .declares_partitions = true};
    Column *columns = arena_copy(job->arena, trial_columns, sizeof trial_columns);
    if (str_is(name.table, "t")) columns[1].identity = (Identity){1, 1};
    if (str_is(name.table, "r")) layout.partition_columns = (Ints){0};
    const Table *table;
    return catalog_create_table(job->transaction, name, (Columns){columns, 2, 2}, &layout, &table,
                                job->diag);
}

// The first insert settles as many buckets as its file has bytes.
static MUST_USE bool insert(TrialJob *job, const Table *table, Values partition, int size) {
    Insert *started;
    TRY(catalog_begin_insert(job->transaction, table, &started, job->diag));
    Layout *settled = arena_copy(job->arena, insert_layout(started), sizeof *settled);
    if (!settled->buckets) settled->buckets = size;
    DataFiles files = {0};
    Str path = insert_stage_file(started, partition);
    APPEND(job->arena, &files, (DataFile){path, size, size, .partition = partition});
    TRY(write_file(job, path_join(job->arena, table->folder, path), STR("rows")));
    insert_finish(started, files, settled);
    return true;
}

static MUST_USE bool declare(TrialJob *job, const Table *table, Values partition) {
    Layout layout = table->layout;
    layout.partitions.capacity = 0;
    APPEND(job->arena, &layout.partitions, partition);
    return catalog_alter_table(job->transaction, table, table->columns, &layout, &table, job->diag);
}

static int number(TrialJob *job, Str text) {
    return (int)strtol(str_to_c(job->arena, text), NULL, 10);
}

static ObjectName parse_name(Str dotted) {
    ObjectName name = {.database = take_until(&dotted, '.')};
    if (str_is(name.database, "state")) name.database = STR(STATE_DATABASE);
    name.schema = take_until(&dotted, '.');
    name.table = dotted;
    return name;
}

// With no text, it drops the view.
static MUST_USE bool define(TrialJob *job, ObjectName name, Str text) {
    const Definition *old, view = {DEFINITION_VIEW, name, .text = text};
    TRY(catalog_find_definition(job->transaction, name, DEFINITION_VIEW, &old, job->diag));
    return text.len ? catalog_define(job->transaction, &view, old, job->diag)
                    : catalog_drop_definition(job->transaction, old, job->diag);
}

static MUST_USE bool split(TrialJob *job, const Table *table, int boundary) {
    Layout layout = table->layout;
    layout.ranges = (Ranges){true, .column = 1};
    APPEND(job->arena, &layout.ranges.boundaries, value_integer(TYPE(INT32), boundary));
    return catalog_alter_table(job->transaction, table, table->columns, &layout, &table, job->diag);
}

static MUST_USE bool change_file(TrialJob *job, char verb, const Table *table, const DataFile *file,
                                 Str operand) {
    Transaction *t = job->transaction;
    if (verb == '&') return catalog_remove_file(t, table, file, job->diag);
    if (verb == '^') {
        const Table *to;
        return catalog_open_table(t, parse_name(operand), &to, job->diag) &&
               catalog_move_file(t, table, file, to, job->diag);
    }
    roaring_bitmap_t *deleted;
    TRY(table_deleted_rows(job->store, table, file, job->arena, &deleted, job->diag));
    for (int row = 0; row < number(job, operand); row++) roaring_bitmap_add(deleted, row);
    return catalog_mask_file(t, table, file, deleted, job->diag);
}

static MUST_USE bool run_table_step(TrialJob *job, char verb, ObjectName name, Str part,
                                    Str operand) {
    Transaction *t = job->transaction;
    const Table *table;
    Values partition = {0};
    if (part.len) APPEND(job->arena, &partition, value_integer(TYPE(INT32), number(job, part)));
    TRY(catalog_open_table(t, name, &table, job->diag));
    switch (verb) {
    case '?':
        catalog_note_read(t, table, part.len ? &(Tuples){&partition, 1, 1} : NULL);
        return true;
    case '!': return catalog_truncate(t, table, part.len ? &partition : NULL, job->diag);
    case '@': return declare(job, table, partition);
    case '>': return catalog_rename_table(t, table, parse_name(operand), job->diag);
    case '#':
        return catalog_reserve_identity(t, table, number(job, operand), &job->reserved, job->diag);
    case '|': return split(job, table, number(job, operand));
    case '&':
    case '%':
    case '^':
        EACH (file, table->files) {
            if (values_equal(file->partition, partition))
                TRY(change_file(job, verb, table, file, operand));
        }
        return true;
    default: return insert(job, table, partition, number(job, operand));
    }
}

static MUST_USE bool run_step(TrialJob *job, Str step) {
    Transaction *t = job->transaction;
    char verb = step.ptr[0];
    if (strchr("+-?!@*~>&%^#|", verb)) step = str_slice(step, 1, step.len);
    Str subject = take_until(&step, '='), staged;
    if (verb == '/') {
        return catalog_stage_output(t, subject, &staged, job->diag) &&
               write_file(job, staged, step);
    }
    ObjectName name = parse_name(take_until(&subject, '/'));
    switch (verb) {
    case ';': return transaction_settle(t, job->diag);
    case '<': transaction_undo_statement(t); return true;
    case '$': transaction_only_rearranges(t); return true;
    case '+': return create(job, name);
    case '-': return catalog_drop(t, name, job->diag);
    case '*':
    case '~': return define(job, name, step);
    default: return run_table_step(job, verb, name, subject, step);
    }
}

bool trial_steps(TrialJob *job, const char *steps) {
    for (Str rest = str_from(steps); rest.len;) TRY(run_step(job, take_until(&rest, ' ')));
    return true;
}

void trial_run(Sandbox *box, const char *steps) {
    TrialJob *job = trial_open(box);
    assert_succeeds(box, trial_begin(job) && trial_steps(job, steps) && trial_commit(job));
    trial_close(job);
}

static int compare_texts(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

static Str join_sorted(Arena *arena, Strs texts) {
    Builder joined = {.arena = arena};
    if (texts.count) qsort(texts.items, texts.count, sizeof(Str), compare_texts);
    EACH (text, texts) builder_format(&joined, "%s%.*s", joined.len ? " " : "", STR_ARG(*text));
    return builder_str(&joined);
}

static MUST_USE bool view_table(TrialJob *job, ObjectName name, Str *out) {
    Arena *arena = job->arena;
    const Table *table;
    Strs partitions = {0}, files = {0};
    TRY(catalog_open_table(job->transaction, name, &table, job->diag));
    EACH (partition, table->layout.partitions) {
        APPEND(arena, &partitions, str_format(arena, "%d", (int)partition->items[0].integer));
    }
    EACH (file, table->files) {
        Entry entry;
        TRY(store_stat(job->store, path_join(arena, table->folder, file->path), &entry, job->diag));
        roaring_bitmap_t *deleted;
        TRY(table_deleted_rows(job->store, table, file, arena, &deleted, job->diag));
        Builder text = {.arena = arena};
        EACH (part, file->partition) builder_format(&text, "%d", (int)part->integer);
        builder_format(&text, "=%d", (int)file->size);
        if (file->deleted_rows)
            builder_format(&text, "-%d", (int)roaring_bitmap_maximum(deleted) + 1);
        if (!entry.kind) builder_add(&text, STR(" is missing"));
        APPEND(arena, &files, builder_str(&text));
    }
    Str declared = join_sorted(arena, partitions), held = join_sorted(arena, files);
    *out = str_format(arena, "%.*s[%.*s](%.*s)", STR_ARG(name.table), STR_ARG(declared),
                      STR_ARG(held));
    return true;
}

static MUST_USE bool view_schema(TrialJob *job, ObjectName name, Str *out) {
    Strs tables;
    TRY(catalog_list(job->transaction, name, &tables, job->diag));
    Strs views = {0};
    EACH (table, tables) {
        TRY(view_table(job, (ObjectName){name.database, name.schema, *table},
                       PUSH(job->arena, &views)));
    }
    Definitions definitions;
    TRY(catalog_list_definitions(job->transaction, name, &definitions, job->diag));
    EACH (view, definitions) {
        APPEND(job->arena, &views,
               str_format(job->arena, "%.*s:%.*s", STR_ARG((*view)->name.table),
                          STR_ARG((*view)->text)));
    }
    Str all = join_sorted(job->arena, views);
    *out = str_format(job->arena, "%.*s.%.*s{%.*s}", STR_ARG(name.database), STR_ARG(name.schema),
                      STR_ARG(all));
    return true;
}

const char *trial_view(TrialJob *job) {
    Strs databases, schemas, views = {0};
    if (!catalog_list(job->transaction, (ObjectName){0}, &databases, job->diag)) return "";
    EACH (database, databases) {
        ObjectName name = {.database = *database};
        if (!catalog_list(job->transaction, name, &schemas, job->diag)) return "";
        EACH (schema, schemas) {
            name.schema = *schema;
            if (!view_schema(job, name, PUSH(job->arena, &views))) return "";
        }
    }
    return str_to_c(job->box->arena, join_sorted(job->arena, views));
}

const char *trial_temp_view(TrialJob *job) {
    Str view;
    ObjectName name = {STR(TEMP_DATABASE), .schema = STR("dbo")};
    return view_schema(job, name, &view) ? str_to_c(job->box->arena, view) : "";
}

const char *trial_lake(Sandbox *box) {
    TrialJob *job = trial_open(box);
    assert_succeeds(box, trial_begin(job));
    const char *view = trial_view(job);
    trial_close(job);
    assert_succeeds(box, *view);
    return view;
}
