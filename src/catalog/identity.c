// IDENTITY. A table's log says how far the committed steps of its series have come. A counter file
// says how far running jobs have reserved, which need not survive a power cut, as they don't.
#include <inttypes.h>
#include <stdlib.h>

#include "catalog/internal.h"
#include "store/leases.h"
#include "store/path.h"

#define SERIES_PROPERTY "tarn.series"

struct Series {
    const Lake *lake;
    Str name;
    bool stored;  // A table's log names it.
    bool shared;  // Other processes may draw on it.
    bool used;
    int64_t next, limit;  // The steps between these are the transaction's.
    int64_t taken;
};

static Str stored_name(const DeltaSnapshot *snapshot) {
    Str name = delta_property(snapshot->metadata, SERIES_PROPERTY);
    return name.len ? name : json_get_str(snapshot->metadata, "id");
}

static int64_t committed_steps(const DeltaSnapshot *snapshot) {
    return json_get_integer(json_object_get(snapshot->transactions, IDENTITY_APPLICATION),
                            "version");
}

static Str counter_path(Arena *arena, const Series *s) {
    return path_join(arena, STR(COUNTERS_FOLDER), percent_encode(arena, s->name, "-"));
}

typedef struct {
    Fetched file;
    int64_t value;
} Counter;

// In a folder, `arena` then holds the lock on all counters.
static MUST_USE bool read_counter(const Series *s, Arena *arena, Counter *out, Diag *diag) {
    TRY(lake_lock_exclusively(s->lake, STR(COUNTERS_FOLDER), arena, diag) &&
        store_fetch(s->lake->store, counter_path(arena, s), arena, &out->file, diag));
    out->value = strtoll(str_to_c(arena, out->file.bytes), NULL, 10);
    return true;
}

// Two jobs that write the same number must not be taken for one.
static MUST_USE bool write_counter(const Series *s, Arena *arena, const Counter *seen,
                                   int64_t value, bool *written, Diag *diag) {
    Str unique = random_uuid(arena);
    return store_swap(s->lake->store, counter_path(arena, s), &seen->file,
                      str_format(arena, "%" PRId64 " %.*s\n", value, STR_ARG(unique)), written,
                      diag);
}

// Gives back the steps that were reserved ahead, unless another job has reserved past them.
static void release(void *argument) {
    const Series *s = argument;
    if (s->next >= s->limit) return;
    Arena *arena = arena_open(NULL);
    Diag ignored;
    Counter counter;
    if (read_counter(s, arena, &counter, &ignored) && counter.value == s->limit) {
        (void)!write_counter(s, arena, &counter, s->next, &(bool){0}, &ignored);
    }
    arena_close(arena);
}

Series *series_new(Transaction *t) {
    return CLONE(t->arena, (Series){&t->lake, .name = random_uuid(t->arena)});
}

Series *series_open(Transaction *t, const Object *table) {
    int64_t steps = MAX(committed_steps(table->base), 0);
    Series *s = CLONE(
        t->arena, (Series){&t->lake, str_copy(t->arena, stored_name(table->base)), .stored = true,
                           .shared = !table->temporary, .next = steps, .limit = steps});
    arena_defer(t->arena, release, s);
    return s;
}

static int64_t add_saturating(int64_t a, int64_t b) {
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

// Each reservation takes as many again as were used before, so a large load makes few.
static MUST_USE bool extend(Series *s, int64_t floor, int64_t count, Arena *arena, Diag *diag) {
    for (int attempt = 0;; attempt++, arena_reset(arena)) {
        Counter counter;
        bool written;
        TRY(read_counter(s, arena, &counter, diag));
        int64_t next = MAX(counter.value > s->limit ? counter.value : s->next, floor);
        int64_t limit = add_saturating(add_saturating(next, count), s->taken);
        TRY(write_counter(s, arena, &counter, limit, &written, diag));
        if (written) {
            s->next = next;
            s->limit = limit;
            return true;
        }
        TRY(store_back_off(s->lake->runtime, attempt, diag));
    }
}

// Takes `count` steps, none of them below `floor`.
static MUST_USE bool take(Series *s, int64_t floor, int64_t count, int64_t *first, Diag *diag) {
    if (s->shared && add_saturating(MAX(s->next, floor), count) > s->limit) {
        Arena *arena = arena_open(NULL);
        bool ok = extend(s, floor, count, arena, diag);
        arena_close(arena);
        TRY(ok);
    }
    *first = MAX(s->next, floor);
    if (*first > INT64_MAX - count)
        return FAIL(diag, E_OVERFLOW, NOWHERE, "the IDENTITY column has no values left");
    s->next = *first + count;
    s->taken += count;
    s->used = true;
    return true;
}

static MUST_USE bool take_locked(Transaction *t, const Table *table, int64_t floor, int64_t count,
                                 int64_t *first, Diag *diag) {
    pthread_mutex_lock(&t->sink_mutex);
    bool ok = take(table_object(t, table)->now.series, floor, count, first, diag);
    pthread_mutex_unlock(&t->sink_mutex);
    return ok;
}

bool catalog_reserve_identity(Transaction *t, const Table *table, int64_t count, int64_t *first,
                              Diag *diag) {
    return take_locked(t, table, 0, count, first, diag);
}

bool catalog_skip_identity(Transaction *t, const Table *table, int64_t end, Diag *diag) {
    int64_t first;
    return take_locked(t, table, end, 0, &first, diag);
}

static bool has_identity(const Object *table) {
    EACH (column, table->now.table->columns) {
        if (column->identity.step) return true;
    }
    return false;
}

bool series_is_new(const Object *table) {
    return has_identity(table) && (object_is_new(table) || !table->now.series->stored);
}

void series_store(const Object *table, json_t *metadata) {
    if (!series_is_new(table)) return;
    json_object_set_new(json_object_get(metadata, "configuration"), SERIES_PROPERTY,
                        json_of_str(table->now.series->name));
}

void series_add_action(const Object *table, const DeltaSnapshot *latest, json_t *actions) {
    int64_t steps = table->now.series->next, committed = latest ? committed_steps(latest) : 0;
    if (series_is_new(table) ? steps == committed : !table->now.series->used || steps <= committed)
        return;
    json_array_append_new(actions, json_pack("{s:{s:s,s:I}}", "txn", "appId", IDENTITY_APPLICATION,
                                             "version", (json_int_t)steps));
}

bool series_was_restarted(const Object *table, const DeltaSnapshot *latest) {
    const Series *s = table->now.series;
    return s->used && s->stored && !str_equal(s->name, stored_name(latest));
}
