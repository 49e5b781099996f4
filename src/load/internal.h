// What the files of `load` share.
#pragma once

#include "base/flavor.h"
#include "bind/change/change.h"
#include "load/design.h"
#include "load/load.h"

// Rows of the batch and of each of a load's tables have one layout while they are worked on. The
// design's columns follow these slots.
enum {
    SLOT_ORIGIN,
    SLOT_ROW_ID,
    SLOT_KIND,
    SLOT_FATE,
    SLOT_FROM,  // valid_from, or a change's time.
    SLOT_TO,    // valid_to, or deleted_at.
    SLOT_NUMBER,
    SLOT_GENERATION,  // Or a freed number's turn.
    SLOT_IS_CURRENT,
    SLOT_IS_INFERRED,
    FIXED_SLOTS,
    NO_SLOT = -1,
};

// A load's tables, and the batch.
typedef enum { TARGET, HISTORY, PARKED_ROWS, STATE, PARTS, BATCH = PARTS } Part;

// The state table stores these numbers.
typedef enum {
    KIND_ROW,
    KIND_MARK,  // Deletes.
    KIND_REMOVE,
    KIND_KNOWN,     // The generation of columns that a key was last loaded with.
    KIND_FREED,     // A surrogate number that waits for its key's next row.
    KIND_REPLACED,  // A parked row that the batch supersedes.
} Kind;

typedef enum { FATE_LOAD, FATE_PARK, FATE_DROP, FATES } Fate;

enum { ORPHAN_NUMBER = -1, NULL_KEY_NUMBER = -9 };

typedef struct {
    ObjectName name;
    const Table *table;  // Null if the load has no such part.
    Ints slots;          // For each of its columns.
} Shape;

typedef struct {
    const LookupDef *def;
    ObjectName dimension;
    Design *design;        // The dimension's.
    Ints using;            // Slots, with that of AS OF last if there is one.
    int slot, found_slot;  // The stored number, and the one found now: null if there is none.
} Lookup;

// A keyed run loads changes, adds inferred members for another load, or frees every number.
typedef enum { TASK_LOAD, TASK_INFER, TASK_FREE } LoadTask;

typedef struct {
    LoadHost *host;
    Arena *arena;
    Diag *diag;
    Pos pos;
    LoadTask task;
    const Statement *statement;
    const LoadDef *def;
    Binder *binder;  // Of the job that is being put together.

    Str id;
    Design design;
    bool is_plain;
    int64_t time_us;
    double delete_limit;  // In percent, if the statement has one.
    Shape parts[PARTS];
    LIST(Type) slot_types;
    Ints key, sequence;  // Slots.
    LIST(Lookup) lookups;

    Rel *read;  // The source's rows, in this job; null until they are needed.
    bool is_staged;
    bool lacks_fixed_row[2], lacks_numbers;

    LoadCounts counts;
    int64_t rows_read, unseen_rows;  // With a watermark; the second only with no key.
    int64_t live_keys;               // Before the run, among those that it met.
    bool has_batch;
    bool learned;  // Some row of some table changed.
} Load;

// Rows in the layout of the slots. One with no expression is null.
typedef struct {
    Rel *rel;
    const Expr **slots;
} Stream;

// run.c
// Starts a load of the named table, and its first job.
Load *load_open(LoadHost *host, ObjectName target, LoadTask task, Pos pos, Diag *diag);
// Runs the job so far, and starts another. `rows` may be null.
MUST_USE bool load_flush(Load *l, int64_t *rows);

// Goes on in the job that another load is putting together.
MUST_USE bool load_share_job(Load *l, const Load *other);
// Hands a value of each row to a sink of the load's own, when the job runs.
void add_sink(Load *l, Rel *rows, const Expr *value, Sink *sink);
bool sink_finish_nothing(Sink *sink, Diag *diag);

// Whether a sequence that starts with this type also says when each change happened.
static inline bool type_dates_changes(Type type) {
    return tsql_is_temporal(type) && !tsql_is_time(type);
}

// source.c
// Null if the rows have no such column.
const Expr *column_in(Load *l, const Rel *rows, Str name);
// The query's rows from the watermark on.
MUST_USE bool source_rows(Load *l, Rel **out);
MUST_USE bool source_delete_condition(Load *l, Rel *rows, const Expr **out);
// Those rows as the target would store them.
MUST_USE bool source_batch(Load *l, Stream *out);
// Keeps the rows, so that several jobs see the same.
MUST_USE bool source_stage(Load *l);
// Drops the staged rows, after writing them to the archive if the run was worth it.
MUST_USE bool source_finish(Load *l);

// calendar.c
const LoadDef *calendar_clauses(Arena *arena, const LoadDef *def, Pos pos);
MUST_USE bool calendar_rows(Load *l, Rel **out);

// watermark.c
// The least value of `type` that this run reads; `*out` is null for all.
MUST_USE bool watermark_start(Load *l, Type type, const Expr **out);
typedef struct Gauge Gauge;
// Counts the rows and finds their greatest watermark, when the job runs.
Gauge *watermark_measure(Load *l, Rel *rows, const Expr *column);
MUST_USE bool watermark_advance(Load *l, const Gauge *gauge);

// tables.c
// Makes or widens the target and the tables beside it, for a load's own statement.
MUST_USE bool tables_prepare(Load *l, bool is_first);
// Opens those that exist, with only the key and the sequence as the design's columns.
MUST_USE bool tables_open(Load *l, const Table *target);
MUST_USE bool find_table(Binder *b, ObjectName name, const Table **out);
MUST_USE bool create_table(Load *l, ObjectName name, Columns columns, Strs key, const Table **out);
ObjectName hidden_name(Load *l, const char *suffix);

// slots.c
void slots_assign(Load *l);
int slot_add(Load *l, Type type);
Stream stream_new(Load *l, Rel *rel);
const Expr *stream_slot(Load *l, Stream s, int slot);
const Expr *number_expr(Load *l, int n);
const Expr *slot_equals(Load *l, Stream s, int slot, int n);
MUST_USE bool stream_of_part(Load *l, Part part, Stream *out);
// Computes each slot once, under an id of its own; with `all`, null ones too.
Stream stream_project(Load *l, Stream s, bool all);
Stream stream_filter(Load *l, Stream s, const Expr *condition);
// Null streams are left out.
Stream stream_union(Load *l, const Stream *streams, size_t count);
// Whether these slots are equal in both, by T-SQL's rules.
MUST_USE bool streams_match(Load *l, Stream a, Stream b, Ints slots, const Expr **out);
// Keeps the rows that match a row of `other`.
MUST_USE bool stream_semi_join(Load *l, Stream *s, Stream other, Ints slots);

// lookups.c
MUST_USE bool lookups_open(Load *l);
// Fills the found slots, and the fate of the rows that are incoming.
MUST_USE bool lookups_join(Load *l, Stream *s);
// Adds the members that the incoming rows lack.
MUST_USE bool lookups_infer(Load *l);

// incoming.c: the batch, and the parked rows to try again.
MUST_USE bool incoming_rows(Load *l, Stream batch, Stream *out);

// keyed.c, keyless.c. Both run the job.
MUST_USE bool run_keyed(Load *l, Stream incoming);
// Fails if a snapshot deletes more than it may.
MUST_USE bool check_deletes(const Load *l, Diag *diag);
MUST_USE bool run_keyless(Load *l, Stream incoming);
