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
    SLOT_FILE,  // With NEW FILES and no key, the path of the row's file.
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
    Ints patched;        // The columns that the reducer's updates change in place,
    bool *differing;     // and for each column whether one may have.
} Shape;

typedef struct {
    const LookupDef *def;
    ObjectName dimension;
    Design *design;        // The dimension's.
    Ints using;            // Slots, with that of AS OF last if there is one.
    int slot, found_slot;  // The stored number, and the one found now: null if there is none.
} Lookup;

typedef struct Gauge Gauge;
typedef struct Arrival Arrival;
typedef LIST(Arrival *) Arrivals;

// A keyed run loads changes, adds inferred members for another load, or frees every number.
typedef enum { TASK_LOAD, TASK_INFER, TASK_FREE } LoadTask;

typedef struct {
    LoadHost *host;
    Arena *arena;
    Diag *diag;
    Pos pos;
    Script slot_places;  // A failure here, at a slot's number, is that of storing a value in it.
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
    Values nulls;        // One for each slot.
    Ints key, sequence;  // Slots.
    LIST(Lookup) lookups;

    Rel *read;  // The source's rows, in this job; null until they are needed.
    double expected_rows;
    bool is_staged, infers_columns;
    TableTarget spool;        // Holds the staged rows on a cluster.
    Arrivals arrivals;        // Of NEW FILES,
    const bool *live_fields;  // and the fields of its scan that the query uses.
    Ints unread;              // The target's columns that the reducer sees as null: see doubts.c.
    bool *streamed_files;     // Which of the target's hold rows of this batch; null if none can.
    Type watermark_type;      // The target's; TYPE_NULL if it has no such column yet.
    Gauge *gauge;
    bool lacks_fixed_row[2], lacks_numbers, may_repeat_keys;

    LoadCounts counts;
    int64_t unseen_rows;  // With a watermark and no key.
    int64_t live_keys;    // Before the run, among those that it met.
    bool has_batch;
    bool learned;  // Some row of some table changed.
} Load;

// Rows in the layout of the slots. One with no expression is null.
typedef struct {
    Rel *rel;
    const Expr **slots;
} Stream;

// jobs.c
// Starts a load of the named table, and its first job.
Load *load_open(LoadHost *host, ObjectName target, LoadTask task, Pos pos, Diag *diag);
// Runs the job so far, and starts another. `rows` may be null.
MUST_USE bool load_flush(Load *l, int64_t *rows);

// Uses the query up, and the job's other nodes with it.
Forecast load_forecast(Load *l, Rel *query, const Rel *scan);
static inline Write *last_write(const Load *l) {
    return &l->binder->job->writes.items[l->binder->job->writes.count - 1];
}
// Goes on in the job that another load is putting together.
MUST_USE bool load_share_job(Load *l, const Load *other);
// Hands a value of each row to a sink of the load's own, when the job runs.
void add_sink(Load *l, Rel *rows, const Expr *value, Sink *sink);
// The same for one that vertices can run.
void add_summary(Load *l, Rel *rows, const Expr *value, Summary *summary);
static inline void wire_total(Wire *w, int64_t *total) { wire_sum(w, (uint64_t *)total); }
// What keeps a set of rows or keys in this process's memory is of no use then.
static inline bool is_on_cluster(const Load *l) { return l->host->environment->on_cluster; }

// prepare.c: checks the statement against its query and earlier runs, and readies the tables.
MUST_USE bool load_prepare(Load *l);

// source.c
#define FILE_COLUMN "tarn.file"
// Finds out roughly how many rows the query has, and for NEW FILES which files it is to read.
MUST_USE bool source_survey(Load *l);
// The query's own, without the FILE_COLUMN.
Fields source_fields(Load *l, const Rel *rows);
// Null if the rows have no such column.
const Expr *column_in(Load *l, const Rel *rows, Str name);
// The query's rows from the watermark on.
MUST_USE bool source_rows(Load *l, Rel **out);
MUST_USE bool source_delete_condition(Load *l, Rel *rows, const Expr **out);
// Makes a failure to store a value name its column. Gives false.
bool source_blame_column(Load *l);
// Those rows as the target would store them.
MUST_USE bool source_batch(Load *l, Stream *out);
// Rows that last from one job to the next: all that were read, or those that did not stream.
typedef enum { STAGE_READ, STAGE_REST, STAGES } Stage;
MUST_USE bool stage_write(Load *l, Stage stage, Rel *rows);
MUST_USE bool stage_read(Load *l, Stage stage, Rel **out);
// Keeps the rows, so that several jobs see the same.
MUST_USE bool source_stage(Load *l);
// Drops the staged rows, after writing them to the archive if the run was worth it.
MUST_USE bool source_finish(Load *l);
// An explained run needs them until its one job has been planned.
MUST_USE bool source_drop_stages(Load *l);

// lossless.c: makes `*stored` fail where it lacks digits, or a time of day, that `given` has.
MUST_USE bool refuse_loss(Load *l, const Expr *given, Pos pos, const Expr **stored);

// new_files.c
MUST_USE bool new_files_choose(Load *l, Rel *query);
Rels file_scans_of(Load *l, Rel *query);
// Makes the query read only the new files. With no key, its rows gain the FILE_COLUMN.
MUST_USE bool new_files_narrow(Load *l, Rel **query);
// With no key: deletes the rows of the files that have come again.
MUST_USE bool new_files_take_back(Load *l);

// new_keys.c
bool new_keys_can_stream(const Load *l);
// Reads the batch, and inserts the rows whose keys are new. `rest->rel` is null if that was all.
MUST_USE bool new_keys_stream(Load *l, Stream *rest);

// calendar.c
const LoadDef *calendar_clauses(Arena *arena, const LoadDef *def, Pos pos);
MUST_USE bool calendar_rows(Load *l, Rel **out);

// watermark.c
// `*out` is null if the rows have no such column.
MUST_USE bool watermark_in(Load *l, const Rel *rows, const Expr **out);
// The least value of `type` that this run reads; `*out` is null for all.
MUST_USE bool watermark_start(Load *l, Type type, const Expr **out);
// Counts the source's rows and finds their greatest watermark, if any, when the job runs.
MUST_USE bool watermark_measure(Load *l);
MUST_USE bool watermark_advance(Load *l);

// tables.c
// Makes or widens the target and the tables beside it, for a load's own statement.
MUST_USE bool tables_prepare(Load *l, bool is_first);
// Opens those that exist, with only the key and the sequence as the design's columns.
MUST_USE bool tables_open(Load *l, const Table *target);

// stored.c
MUST_USE bool create_table(Load *l, ObjectName name, Columns columns, Strs key, const Table **out);
ObjectName hidden_name(Load *l, const char *suffix);
MUST_USE bool need_hidden_table(Load *l, const char *suffix, Columns columns, const Table **out);
MUST_USE bool drop_if_there(Load *l, ObjectName name);
// A file that does not tell its rows counts for one.
int64_t part_rows(const Load *l, Part part);
// Changes whenever the table's rows do.
int64_t files_fingerprint(const Table *table);
// A key that several rows have, as other statements may bring about; empty if there is none.
MUST_USE bool find_repeated_key(Load *l, const Table *table, Strs key, Values *out);

// slots.c
void slots_assign(Load *l);
int slot_add(Load *l, Type type);
// Those of the design's columns that the source gives.
Ints source_slots(Load *l);
Stream stream_new(Load *l, Rel *rel);
// From a stream to rows with a field for each of these slots, and back.
Rel *stream_pick(Load *l, Stream s, Ints slots);
Stream stream_over(Load *l, Rel *rows, Ints slots);
// A value for each of the part's columns, as it is stored.
MUST_USE bool stream_store(Load *l, Part part, Stream s, Exprs *out);
// Only the target's rows are counted.
MUST_USE bool stream_insert(Load *l, Part part, Stream s);
const Expr *stream_slot(Load *l, Stream s, int slot);
const Expr *number_expr(Load *l, int n);
const Expr *slot_equals(Load *l, Stream s, int slot, int n);
MUST_USE bool stream_of_part(Load *l, Part part, Stream *out);
// Computes each slot that is no constant once, under an id of its own.
Stream stream_project(Load *l, Stream s);
// The same for these slots, whatever they are, and without the others.
Stream stream_copy(Load *l, Stream s, Ints slots);
Stream stream_filter(Load *l, Stream s, const Expr *condition);
// Null streams are left out.
Stream stream_union(Load *l, const Stream *streams, size_t count);
// Whether these slots are equal in both, by T-SQL's rules.
MUST_USE bool streams_match(Load *l, Stream a, Stream b, Ints slots, const Expr **out);
// Keeps the rows that match a row of `other`.
MUST_USE bool stream_semi_join(Load *l, Stream *s, Stream other, Ints slots);
// Pairs each of `others` with one row that is exactly equal in these slots, a parked one first.
typedef enum { PAIRED, UNPAIRED } Pairing;
Stream stream_pair_off(Load *l, Stream s, Stream others, Ints slots, Pairing kept);

// lookups.c
MUST_USE bool lookups_open(Load *l);
// Fills the found slots, and the fate of the rows that are incoming.
MUST_USE bool lookups_join(Load *l, Stream *s);
// The member that was found, or else the orphans'.
const Expr *lookup_number(Load *l, const Lookup *lookup, Stream s);
// The same, and gives for each lookup the member's key that a row looks for.
MUST_USE bool lookups_join_keys(Load *l, Stream *s, Exprs **keys);
bool same_dimension(const Lookup *a, const Lookup *b);

// infer.c: adds the members that the incoming rows lack.
MUST_USE bool lookups_infer(Load *l);

// incoming.c: the batch, and the parked rows to try again.
MUST_USE bool incoming_rows(Load *l, Stream batch, Stream *out);

// Whether the batch has every live key.
static inline bool is_snapshot(const Load *l) {
    return l->task == TASK_LOAD && l->def->source == FROM_SNAPSHOT && !l->streamed_files;
}

// survey.c: sets `may_repeat_keys`, and what is known of the target's surrogate numbers.
MUST_USE bool survey_target(Load *l);

// keyed.c, keyless.c. Both run the job.
MUST_USE bool run_keyed(Load *l, Stream incoming);
// Fails if a snapshot deletes more than it may.
MUST_USE bool check_deletes(const Load *l, Diag *diag);
MUST_USE bool run_keyless(Load *l, Stream incoming);
