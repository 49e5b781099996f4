// A transaction's beginning, and the ends of its statements.
#include "catalog/internal.h"
#include "catalog/past.h"

// A lake's first id is random, so that new ones miss the old even after the journal is lost.
enum { LEAST_FIRST_ID = 1 << 24, FIRST_ID_CHOICES = 1 << 29 };

static Transaction *transaction_new(Arena *arena, Lake lake) {
    // A child of `arena` would close before clean-ups that may still use the transaction.
    Arena *own = arena_open_deferred(arena);
    Transaction *t = NEW(own, Transaction);
    t->lake = lake;
    t->arena = own;
    t->statement = arena_open(own);
    t->staging = staging_open(own, &t->lake);
    t->cache = catalog_cache_open(own);
    t->table_places = json_owned(own, json_object());
    t->output_addresses = json_owned(own, json_object());
    t->root = (Object){.folder = STR(CATALOG_FOLDER), .existed = true, .now.exists = true};
    t->state_database = (Object){&t->root,
                                 {STR(STATE_DATABASE), .level = LEVEL_DATABASE},
                                 STR(STATE_FOLDER),
                                 .existed = true,
                                 .now.exists = true};
    pthread_mutex_init(&t->sink_mutex, NULL);
    return t;
}

bool transaction_begin(Arena *arena, Runtime *runtime, Store *store, ParquetReader *reader,
                       Transaction **out, Diag *diag) {
    Transaction *t = *out = transaction_new(arena, (Lake){runtime, store, reader});
    TRY(snapshot_choose(t, diag));
    t->first_id = t->records.items[0].next_id;
    if (!t->first_id) {
        uint32_t random;
        random_bytes(&random, sizeof random);
        t->first_id = LEAST_FIRST_ID + (int32_t)(random % FIRST_ID_CHOICES);
    }
    t->next_id = t->first_id;
    return true;
}

bool transaction_at(Transaction *t, int64_t record, Transaction **out, Diag *diag) {
    Transaction *past = *out = transaction_new(t->arena, t->lake);
    return journal_read(&t->lake, record, past->arena, PUSH(past->arena, &past->records), diag);
}

Transaction *transaction_look_back(Transaction *t) {
    if (!t->touched.count) return t;
    if (!t->past) {
        t->past = transaction_new(t->arena, t->lake);
        APPEND(t->past->arena, &t->past->records, t->records.items[0]);
    }
    return t->past;
}

void transaction_use_cache(Transaction *t, CatalogCache *cache) { t->cache = cache; }

void transaction_watch(Transaction *t, Watcher *watcher) { t->watcher = watcher; }

void transaction_only_rearranges(Transaction *t) { t->only_rearranges = true; }

Stamp stamp_new(Transaction *t, const Object *object) {
    int64_t now_us = stamp_now_us();
    return (Stamp){object->temporary ? temp_next_id(t->temp_tables) : t->next_id++, now_us, now_us};
}

int32_t stamp_final_id(const Transaction *t, Stamp stamp) {
    return stamp.id + (stamp.id >= t->first_id && stamp.id < t->next_id ? t->id_shift : 0);
}

Pending *object_touch(Transaction *t, Object *object) {
    if (object->pending) return object->pending;
    if (!object->touched) APPEND(t->arena, &t->touched, object);
    object->touched = true;
    APPEND(t->arena, &t->unsettled, object);
    object->pending =
        CLONE(t->statement, (Pending){.before = object->now, .authors_before = object->authors});
    if (object->key.level == LEVEL_TABLE && !object->temporary) authors_add(t, object);
    return object->pending;
}

static void end_statement(Transaction *t) {
    EACH (object, t->unsettled) (*object)->pending = NULL;
    t->unsettled.count = 0;
    t->settled_outputs = t->outputs.count;
    // Scripts that are only explained share a transaction, and may write one file in turn.
    if (t->lake.runtime->only_checks) json_object_clear(t->output_addresses);
    arena_reset(t->statement);
}

bool transaction_settle(Transaction *t, Diag *diag) {
    TRY(staging_make_links(t->staging, diag) && tables_settle(t, diag));
    t->has_changes |= t->unsettled.count || t->outputs.count;
    end_statement(t);
    return true;
}

// The files that the statement wrote go with the transaction's staging.
void transaction_undo_statement(Transaction *t) {
    staging_forget_links(t->staging);
    EACH (each, t->unsettled) {
        Object *object = *each;
        if (object->now.exists != object->pending->before.exists) object->parent->names = (Strs){0};
        object->now = object->pending->before;
        object->authors = object->pending->authors_before;
    }
    while (t->outputs.count > t->settled_outputs) {
        json_remove(t->output_addresses, t->outputs.items[--t->outputs.count].step.target);
    }
    end_statement(t);
}

bool transaction_end_statement(Transaction *t, bool keep, Diag *diag) {
    if (keep && transaction_settle(t, diag)) return true;
    transaction_undo_statement(t);
    return false;
}
