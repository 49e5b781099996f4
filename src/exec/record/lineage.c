// Keeps each table's lineage: a set of links, each from a file, table or view to what it fed. Rows
// that arrive from a table bring that table's links with them, as they are at the time.
#include <xxhash.h>

#include "exec/past.h"
#include "exec/record/internal.h"

#define LINEAGE_FOLDER JOBS_FOLDER "/lineage"

enum { MOST_FILE_LINKS = 200, MOST_LINKS = 1000 };

typedef struct {
    Arena *arena;
    Store *store;
    json_t *temporary;
    json_t *loaded, *changed;  // The lake's tables: their links by name, and a set of names.
} Ledger;

static bool is_temporary(Str table) {
    return str_starts_with(table, STR(TEMP_DATABASE ".")) ||
           str_starts_with(table, STR(STATE_DATABASE "."));
}

static Str lineage_path(Arena *arena, Str table) {
    return str_format(arena, LINEAGE_FOLDER "/%016llx.json",
                      (unsigned long long)XXH3_64bits(table.ptr, table.len));
}

// Null if the table has none.
static json_t *read_lineage(Store *store, Arena *arena, Str table) {
    Str text, path = lineage_path(arena, table);
    Entry entry;
    Diag ignored;
    if (!store_stat(store, path, &entry, &ignored) || !entry.kind ||
        !store_read(store, path, arena, &text, &ignored))
        return NULL;
    json_t *lineage = json_parse(arena, text);
    return str_equal(json_get_str(lineage, "table"), table) ? lineage : NULL;
}

// Of two links between the same places the later stays, at the end of the set.
static void put_link(Arena *arena, json_t *links, json_t *link) {
    Str to = json_get_str(link, "to"), from = json_get_str(link, "from");
    Str key = str_format(arena, "%zu:%.*s%.*s", to.len, STR_ARG(to), STR_ARG(from));
    json_t *old = json_find(links, key);
    if (old == link || str_equal(to, from) ||
        (old && str_compare(json_get_str(old, "time"), json_get_str(link, "time")) > 0))
        return;
    json_remove(links, key);
    json_put(links, key, json_incref(link));
}

// Null or empty if it has none.
static json_t *links_of(const Ledger *l, Str table) {
    if (is_temporary(table)) return json_find(l->temporary, table);
    if (json_find(l->loaded, table)) return json_find(l->loaded, table);
    json_t *links = json_object();
    json_put(l->loaded, table, links);
    EACH_JSON (link, json_object_get(read_lineage(l->store, l->arena, table), "links"))
        put_link(l->arena, links, link);
    return links;
}

// A table that only loads know of is left out, and its sources take its place.
static void take_link(const Ledger *l, Arena *arena, json_t *links, json_t *link) {
    Str kind = json_get_str(link, "kind"), from = json_get_str(link, "from");
    bool is_hidden = str_is(kind, "hidden");
    EACH_MEMBER (member, is_hidden || str_is(kind, "table") ? links_of(l, from) : NULL) {
        json_t *earlier = member_value(member);
        if (is_hidden && str_equal(json_get_str(earlier, "to"), from)) {
            earlier = json_owned(arena, json_copy(earlier));
            json_object_set(earlier, "to", json_object_get(link, "to"));
            json_object_set(earlier, "how", json_object_get(link, "how"));
        }
        put_link(arena, links, earlier);
    }
    if (!is_hidden) put_link(arena, links, link);
}

// The oldest links go, those of files first. One with no source stands for them.
static void trim(Arena *arena, json_t *links, Str table) {
    size_t files = 0, count = json_object_size(links);
    if (count <= MOST_FILE_LINKS) return;
    json_t *old = json_owned(arena, json_copy(links));
    EACH_MEMBER (member, old) files += str_is(json_get_str(member_value(member), "kind"), "file");
    EACH_MEMBER (member, old) {
        json_t *link = member_value(member);
        bool is_file = str_is(json_get_str(link, "kind"), "file");
        if (count <= MOST_LINKS && (!is_file || files <= MOST_FILE_LINKS)) continue;
        Str to = count > MOST_LINKS ? table : json_get_str(link, "to");
        files -= is_file;
        count--;
        json_remove(links, member_key(member));
        put_link(arena, links,
                 json_owned(arena, json_pack("{so ss ss}", "to", json_of_str(to), "from", "",
                                             "kind", "forgotten")));
    }
}

// A job reads its tables as they were before it, so its results are kept apart until its end.
static void apply_change(const Ledger *l, const json_t *change) {
    Arena *arena = arena_open(NULL);
    json_t *results = json_owned(arena, json_object());
    EACH_JSON (event, change) {
        Str table = json_get_str(event, "table");
        if (json_get_integer(event, "kind") == TABLE_CLEARED) {
            json_put(results, table, json_object());
        } else if (!json_find(results, table)) {
            json_t *old = links_of(l, table);
            json_put(results, table, old ? json_copy(old) : json_object());
        }
        EACH_JSON (link, json_object_get(event, "links"))
            take_link(l, arena, json_find(results, table), link);
    }
    EACH_MEMBER (member, results) {
        Str table = member_key(member);
        json_t *links = member_value(member);
        trim(arena, links, table);
        json_put(is_temporary(table) ? l->temporary : l->loaded, table, json_incref(links));
        if (!is_temporary(table)) json_put(l->changed, table, json_true());
        if (!json_object_size(links)) json_remove(l->temporary, table);
    }
    arena_close(arena);
}

static json_t *lineage_json(Arena *arena, Str table, const json_t *links) {
    json_t *list = json_array();
    EACH_MEMBER (member, links) json_array_append(list, member_value(member));
    return json_owned(arena, json_pack("{so* so}", "table", json_of_str(table), "links", list));
}

static MUST_USE bool write_changed(const Ledger *l, Diag *diag) {
    EACH_MEMBER (member, l->changed) {
        Str table = member_key(member), path = lineage_path(l->arena, table);
        const json_t *links = json_find(l->loaded, table);
        TRY(json_object_size(links)
                ? store_put(l->store, path,
                            json_to_text(l->arena, lineage_json(l->arena, table, links)),
                            STR(JOBS_FOLDER), MOVE_REPLACING, &(bool){0}, diag)
                : store_remove(l->store, path, diag));
    }
    return true;
}

// The lock is held only for moments, and what has committed should be noted even after Ctrl-C.
static MUST_USE bool lock_ledger(const Ledger *l, Diag *diag) {
    return store_make_folder(l->store, STR(LINEAGE_FOLDER), diag) &&
           store_await_lock(l->store, STR(LINEAGE_FOLDER), LOCK_EXCLUSIVE, &(Runtime){0}, l->arena,
                            &(LockResult){0}, diag);
}

static Ledger ledger_open(Arena *arena, const Connection *c) {
    return (Ledger){arena, c->store, c->record->feeds.temporary, json_owned(arena, json_object()),
                    json_owned(arena, json_object())};
}

void lineage_save(Connection *c) {
    Feeds *feeds = &c->record->feeds;
    if (!json_array_size(feeds->due)) return;
    Ledger l = ledger_open(arena_open(NULL), c);
    Diag diag;
    bool wrote = c->record->contents.wrote, ok = !wrote || lock_ledger(&l, &diag);
    EACH_JSON (change, feeds->due) apply_change(&l, change);
    if (wrote && !(ok && write_changed(&l, &diag)))
        runtime_warn(c->runtime, "the tables' lineage was not kept: %s", diag.message);
    json_array_clear(feeds->due);
    feeds->saved_seconds = clock_seconds();
    arena_close(l.arena);
}

json_t *lineage_load(const Connection *c, Str table, Arena *arena) {
    Ledger l = ledger_open(arena, c);
    return lineage_json(arena, table, links_of(&l, table));
}
