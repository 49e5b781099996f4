// Notes what feeds each table, and holds that back until its transaction commits. An event has a
// `kind`, a `table`, and for rows that arrive the `links` that lead there, as lineage.c keeps them.
#include "bind/files/file_set.h"
#include "bind/modules/modules.h"
#include "exec/record/internal.h"
#include "load/load.h"

enum { MOST_FILES_NAMED = 20, MOST_CHANGES_DUE = 256, LONGEST_WAIT_SECONDS = 2 };

typedef struct {
    Arena *arena;
    const Record *record;
    const Job *job;
    Str table;
    const char *how;
    json_t *links, *seen;
} Tracer;

static json_t *add_link(const Tracer *t, Str to, const char *kind, Str from) {
    json_t *link = json_pack("{so* so* ss ss so}", "to", json_of_str(to), "from", json_of_str(from),
                             "kind", kind, "job", t->record->watcher.job_id, "time",
                             json_of_str(time_text(t->arena, clock_now_us())));
    if (str_equal(to, t->table)) json_set_text(link, "how", str_from(t->how));
    json_array_append_new(t->links, link);
    return link;
}

static void add_event(Feeds *feeds, int kind, Str table, json_t *links) {
    json_array_append_new(feeds->events, json_pack("{si so* so*}", "kind", kind, "table",
                                                   json_of_str(table), "links", links));
}

static void note_catalog_event(Watcher *watcher, CatalogEvent event, ObjectName table,
                               ObjectName to) {
    Record *record = (Record *)watcher;
    record->contents.wrote |= event == LAKE_COMMITTED;
    if (event == LAKE_COMMITTED) return;
    Tracer t = {arena_open(NULL), record, .how = event == TABLE_RENAMED ? "rename" : "switch"};
    Str name = object_text(t.arena, table);
    if (event != TABLE_SWITCHED) add_event(&record->feeds, TABLE_CLEARED, name, NULL);
    if (event != TABLE_CLEARED) {
        t.table = object_text(t.arena, to);
        t.links = json_array();
        add_link(&t, t.table, "table", name);
        add_event(&record->feeds, TABLE_FED, t.table, t.links);
    }
    arena_close(t.arena);
}

void feeds_open(Record *record, Arena *arena) {
    record->watcher.note = note_catalog_event;
    record->feeds = (Feeds){.events = json_owned(arena, json_array()),
                            .pending = json_owned(arena, json_array()),
                            .due = json_owned(arena, json_array()),
                            .temporary = json_owned(arena, json_object())};
}

// Links the views and functions around `pos`, and gives the innermost; or else the table.
static Str link_modules(const Tracer *t, Pos pos) {
    const Inlined *use = inlined_at(t->job, pos);
    if (!use) return t->table;
    Str outer = link_modules(t, use->call);
    if (use->object == OBJECT_PROCEDURE) return outer;
    add_link(t, outer, object_word(use->object), use->name);
    return use->name;
}

static void link_scan(const Tracer *t, const Rel *scan) {
    Str to = link_modules(t, scan->pos);
    TextFiles files = scan->kind == REL_EXTRACT ? scan->files.list->files : (TextFiles){0};
    if (scan->kind == REL_EXTRACT && files.count <= MOST_FILES_NAMED) {
        EACH (file, files) add_link(t, to, "file", file->path);
        return;
    }
    bool is_hidden = scan->kind == REL_TABLE && table_is_hidden(scan->table);
    json_t *link =
        add_link(t, to, is_hidden ? "hidden" : scan_kind(scan), scan_name(t->arena, scan));
    if (files.count) json_set_count(link, "files", files.count);
}

static void trace(const Tracer *t, const Rel *rel) {
    Str key = {(const char *)&rel, sizeof(const Rel *)};
    if (json_find(t->seen, key)) return;
    json_put(t->seen, key, json_true());
    if (scan_kind(rel)) link_scan(t, rel);
    if (rel->computed_ahead) trace(t, rel->computed_ahead);
    Rels inputs = logical_inputs(rel);
    EACH (input, inputs) trace(t, *input);
}

static void add_feed(Work *work, const Job *job, const Rel *rows, const Write *write,
                     const Table *table) {
    Record *record = work->connection->record;
    Arena *arena = arena_open(work->arena);
    Tracer t = {arena,
                record,
                job,
                object_text(arena, table->name),
                write->kind == WRITE_TABLE     ? "insert"
                : write->kind == WRITE_CHANGES ? "change"
                                               : "load",
                json_owned(arena, json_array()),
                json_owned(arena, json_object())};
    trace(&t, rows);
    if (json_array_size(t.links))
        add_event(&record->feeds, TABLE_FED, t.table, json_incref(t.links));
    arena_close(arena);
}

static void end_change(Feeds *feeds) {
    if (!json_array_size(feeds->events)) return;
    json_array_append_new(feeds->pending, json_copy(feeds->events));
    json_array_clear(feeds->events);
}

// A write that got no rows has fed nothing.
void feeds_add_plan(Work *work, const Measures *measures) {
    bool writes_table = false;
    if (!work->pos.script) return;
    EACH (pipeline, measures->plan->pipelines) {
        EACH (tap, pipeline->taps) {
            EACH (outlet, tap->outlets) {
                const Write *write = outlet->write;
                if (!write || !write_table(write) || !measures->sinks[outlet->number].rows)
                    continue;
                writes_table = true;
                add_feed(work, measures->job, tap->rows, write, write_table(write));
            }
        }
    }
    if (writes_table) end_change(&work->connection->record->feeds);
}

static void drop_pending(Feeds *feeds, size_t kept) {
    while (json_array_size(feeds->pending) > kept)
        json_array_remove(feeds->pending, json_array_size(feeds->pending) - 1);
}

static void end_shared_transaction(void *argument) {
    Feeds *feeds = argument;
    drop_pending(feeds, 0);
    feeds->shared = NULL;
}

void feeds_forget(Work *work) { json_array_clear(work->connection->record->feeds.events); }

void feeds_begin(Work *work) {
    Connection *c = work->connection;
    Feeds *feeds = &c->record->feeds;
    Transaction *t = work->environment.transaction;
    feeds_forget(work);
    work->record.first_change = json_array_size(feeds->pending);
    if (c->runtime->only_checks || !work->pos.script) return;
    transaction_watch(t, &c->record->watcher);
    if (t != c->transaction || t == feeds->shared) return;
    feeds->shared = t;
    arena_defer(c->transaction_arena, end_shared_transaction, feeds);
}

void feeds_commit(Work *work) {
    Feeds *feeds = &work->connection->record->feeds;
    size_t first = work->environment.transaction == feeds->shared ? 0 : work->record.first_change;
    end_change(feeds);
    for (size_t i = first; i < json_array_size(feeds->pending); i++)
        json_array_append(feeds->due, json_array_get(feeds->pending, i));
    drop_pending(feeds, first);
    if (json_array_size(feeds->due) >= MOST_CHANGES_DUE ||
        clock_seconds() - feeds->saved_seconds > LONGEST_WAIT_SECONDS)
        lineage_save(work->connection);
}

void feeds_end(Work *work, bool ok) {
    Feeds *feeds = &work->connection->record->feeds;
    end_change(feeds);
    if (!ok) drop_pending(feeds, work->record.first_change);
}
