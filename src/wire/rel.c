// Describes nodes, and tells which of them can be sent.
#include "bind/files/file_set.h"
#include "wire/wire.h"

static void wire_field(Wire *w, Field *f) {
    WIRE_STRUCT(Field, WIRE_NUMBER(w, f->id), WIRE_STR(w, f->name), WIRE_AS(w, f->type, wire_type),
                WIRE_NUMBER(w, f->hidden));
}

void wire_fields(Wire *w, Fields *fields) { WIRE_LIST(w, *fields, wire_field); }

static void wire_join_key(Wire *w, JoinKey *key) {
    WIRE_STRUCT(JoinKey, WIRE_AS(w, key->sides[0], wire_expr), WIRE_AS(w, key->sides[1], wire_expr),
                WIRE_NUMBER(w, key->nulls_match));
}

static void wire_sort_key(Wire *w, SortKey *key) {
    WIRE_STRUCT(SortKey, WIRE_AS(w, key->value, wire_expr), WIRE_NUMBER(w, key->descending),
                WIRE_NUMBER(w, key->nulls_first));
}

static void wire_window(Wire *w, Window *window) {
    WIRE_STRUCT(Window, WIRE_AS(w, window->call, wire_expr),
                WIRE_AS(w, window->partition, wire_exprs),
                WIRE_LIST(w, window->order, wire_sort_key), WIRE_NUMBER(w, window->by_range),
                WIRE_NUMBER(w, window->from), WIRE_NUMBER(w, window->to));
}

static void wire_rel_members(Wire *w, Rel *r) {
    WIRE_STRUCT(
        Rel, WIRE_NUMBER(w, r->kind), WIRE_AS(w, r->pos, wire_pos),
        WIRE_AS(w, r->fields, wire_fields), WIRE_LIST(w, r->inputs, wire_rel),
        WIRE_NUMBER(w, r->depth), WIRE_AS(w, r->outer, wire_fields), WIRE_NUMBER(w, r->can_fail),
        WIRE_NUMBER(w, r->has_computed_partition), WIRE_LIST(w, r->rows, wire_exprs),
        WIRE_AS(w, r->table, wire_table), WIRE_NUMBER(w, r->numbers_rows),
        WIRE_BY(r->files,
                if (r->kind == REL_EXTRACT) wire_file_scan(w, &r->files, r->fields.count)),
        WIRE_BY(r->remote, if (r->remote) wire_refuse(w, "a scan of another database")),
        WIRE_OMIT(r->source), WIRE_NUMBER(w, r->in_order), WIRE_AS(w, r->exprs, wire_exprs),
        WIRE_NUMBER(w, r->key_count), WIRE_AS(w, r->condition, wire_expr), WIRE_NUMBER(w, r->join),
        WIRE_LIST(w, r->keys, wire_join_key), WIRE_LIST(w, r->order, wire_sort_key),
        WIRE_NUMBER(w, r->offset), WIRE_NUMBER(w, r->fetch), WIRE_LIST(w, r->windows, wire_window),
        WIRE_AS(w, r->copies, wire_expr), WIRE_NUMBER(w, r->loop), WIRE_OMIT(r->notes),
        WIRE_OMIT(r->computed_ahead));
}

void wire_rel(Wire *w, Rel **rel) { WIRE_POINTER(w, *rel, wire_rel_members); }

// Writing is the test, so the two cannot disagree.
static Wire *open_trial(void) {
    Arena *arena = arena_open(NULL);
    return wire_writer(arena, CLONE(arena, (WireEnd){.arena = arena}));
}

static const char *close_trial(Wire *w) {
    const char *refusal = wire_refusal(w);
    arena_close(wire_arena(w));
    return refusal;
}

const char *expr_stays(const Expr *e) {
    Wire *w = open_trial();
    wire_expr(w, &e);
    return close_trial(w);
}

static const char *scan_stays(Store *store, const Rel *scan) {
    if (scan->kind == REL_TABLE && store_is_private(store, scan->table->folder))
        return "a table that only this machine has";
    if (scan->kind != REL_EXTRACT) return NULL;
    EACH (file, scan->files.list->files) {
        if (store_is_private(store, file->path)) return "a file that only this machine has";
    }
    return NULL;
}

const char *node_stays(const Environment *environment, const Rel *node) {
    Rel alone = *node;
    alone.inputs = (Rels){0};
    Wire *w = open_trial();
    wire_rel_members(w, &alone);
    return close_trial(w) ?: scan_stays(environment->store, node);
}

bool table_suits_vertices(const Environment *environment, const Table *table) {
    enum { SMALL_TEMP_ROWS = 10000 };
    int64_t rows = 0;
    TRY(table->files.count && !store_is_private(environment->store, table->folder));
    EACH (file, table->files) rows += file->rows;
    return rows > SMALL_TEMP_ROWS || !str_is(table->name.database, TEMP_DATABASE);
}
