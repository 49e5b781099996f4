#include "remote/publication.h"

#include "remote/publisher.h"
#include "remote/receipt.h"

struct Publication {
    Arena *arena;
    Remote *remote;
    RemoteTable table;  // It has no columns while there is no such table.
    Str quoted;         // Its name in SQL.
    Receipt receipt;
    const Edition *edition;
    bool is_new;
    Strs retypings;  // ALTER TABLE statements that wait for the table to be empty.
    Publisher shape, *publisher;
};

// PostgreSQL would cut it short without a word.
static bool check_name(const Publication *p, Str name, Diag *diag) {
    enum { LONGEST_NAME = 63 };
    bool is_long = p->remote->kind == SERVER_POSTGRESQL && name.len > LONGEST_NAME;
    return (!is_long && !(name.len && memchr(name.ptr, '\0', name.len))) ||
           FAIL(diag, E_NOT_PUBLISHABLE, NOWHERE, "cannot publish the name %s: it has %s",
                diag_show(name).text, is_long ? "more than PostgreSQL's 63 bytes" : "a zero byte");
}

// Asking first spares a user who may not create schemas. Two that both find none take turns.
static bool settle_schema(Publication *p, Str *schema, Diag *diag) {
    Str found;
    TRY(postgres_find_schema(p->remote, p->arena, *schema, &found, diag));
    TRY(found.len || (take_turn(p->remote, p->arena, STR(RECEIPTS), diag) &&
                      postgres_find_schema(p->remote, p->arena, *schema, &found, diag)));
    if (found.len) *schema = found;
    return found.len || !schema->len ||
           remote_executef(p->remote, diag, "CREATE SCHEMA %.*s",
                           STR_ARG(quote_name(p->arena, p->remote, *schema)));
}

bool publication_begin(Arena *arena, Remote *r, RemoteName name, Publication **out, Diag *diag) {
    Publication *p = *out = CLONE(arena, (Publication){arena, .remote = r});
    TRY(check_name(p, name.schema, diag) && check_name(p, name.table, diag));
    TRY(remote_run(r, r->driver->begin, diag) && take_turn(r, arena, name.table, diag));
    TRY(remote_look_for(r, arena, name, &p->table, diag));
    if (!p->table.columns.count && r->kind == SERVER_POSTGRESQL)
        TRY(settle_schema(p, &p->table.name.schema, diag));
    name = p->table.name;
    p->quoted = quote_table(arena, r, name);
    // Whoever held the receipt may have changed the table.
    return receipt_open(r, arena, name, &p->receipt, diag) &&
           remote_look_for(r, arena, name, &p->table, diag);
}

static bool refuse(const Publication *p, const char *why, const char *hint, Diag *diag) {
    diag_set(diag, E_NOT_PUBLISHABLE, NOWHERE, "cannot publish to %.*s at %.*s: %s",
             STR_ARG(remote_name_text(p->arena, p->table.name)),
             STR_ARG(p->remote->server.location), why);
    diag_hint(diag, "%s", hint);
    return false;
}

static bool has_rows(Publication *p, bool *out, Diag *diag) {
    TextRows rows;
    bool has_top = p->remote->kind == SERVER_SQL_SERVER;
    TRY(remote_query(p->remote, p->arena,
                     str_format(p->arena, "SELECT %s'row' FROM %.*s%s", has_top ? "TOP 1 " : "",
                                STR_ARG(p->quoted), has_top ? "" : " LIMIT 1"),
                     1, &rows, diag));
    *out = rows.count;
    return true;
}

// An empty table is anyone's to fill, so its owner can define it with indexes and grants.
static bool claim(Publication *p, bool full, Diag *diag) {
    Receipt *receipt = &p->receipt;
    bool filled, is_known = receipt->exists && str_equal(receipt->table_id, p->table.id);
    TRY(has_rows(p, &filled, diag));
    if (filled && !is_known) {
        return refuse(p, "it has rows that tarn did not publish",
                      "Choose another name, or empty or drop that table.", diag);
    }
    if (filled && !full && !str_equal_fold(receipt->source, p->edition->name)) {
        return refuse(p, str_format(p->arena, "it holds %s", diag_show(receipt->source).text).ptr,
                      "PUBLISH ... FULL replaces those rows.", diag);
    }
    receipt->made &= is_known;
    if (!filled || full) receipt->fingerprint = (Str){0};
    return true;
}

// PostgreSQL builds an index faster than it keeps one up.
static bool adds_key_late(const Publication *p) { return p->remote->kind == SERVER_POSTGRESQL; }

static bool create_table(Publication *p, Diag *diag) {
    const Edition *e = p->edition;
    Ints key = e->key_is_unique && !adds_key_late(p) ? e->key : (Ints){0};
    p->is_new = p->receipt.made = true;
    p->receipt.fingerprint = (Str){0};
    return remote_execute(
        p->remote, sql_create_table(p->arena, p->remote, p->table.name, e->columns, key), diag);
}

static bool add_columns(Publication *p, Holding *held, Diag *diag) {
    EACH (column, p->edition->columns) {
        if (remote_column(&p->table, column->name)) continue;
        TRY(remote_executef(p->remote, diag, "ALTER TABLE %.*s ADD %.*s %.*s", STR_ARG(p->quoted),
                            STR_ARG(quote_name(p->arena, p->remote, column->name)),
                            STR_ARG(server_type(p->arena, p->remote, column->type))));
        size_t place = (size_t)(column - p->edition->columns.items);
        held->first_new_column = MIN(held->first_new_column, place);
    }
    return true;
}

static bool match_column(Publication *p, const Column *column, Diag *diag) {
    Remote *r = p->remote;
    const RemoteColumn *theirs = remote_column(&p->table, column->name);
    Str wanted = server_type(p->arena, r, column->type);
    bool holds = theirs && column_holds(theirs, column->type);
    if (!holds && (!theirs || !p->receipt.made || r->kind != SERVER_POSTGRESQL)) {
        Str why = str_format(p->arena, "its column %s is %.*s, which cannot hold every %.*s",
                             diag_show(column->name).text,
                             STR_ARG(theirs ? theirs->type_name : STR("missing")), STR_ARG(wanted));
        return refuse(p, why.ptr, "Change the type of the column on either side.", diag);
    }
    if (!holds) {
        p->receipt.fingerprint = (Str){0};
        APPEND(p->arena, &p->retypings,
               str_format(p->arena, "ALTER TABLE %.*s ALTER %.*s TYPE %.*s USING NULL",
                          STR_ARG(p->quoted), STR_ARG(quote_name(p->arena, r, theirs->name)),
                          STR_ARG(wanted)));
    }
    if (r->kind == SERVER_POSTGRESQL && tsql_is_offset(column->type) &&
        (!holds || tsql_is_offset(theirs->inferred)))
        APPEND(p->arena, &p->shape.zoned, (int)p->shape.columns.count);
    APPEND(p->arena, &p->shape.columns, (Column){.name = theirs->name, .type = column->type});
    return true;
}

bool publication_prepare(Publication *p, const Edition *edition, bool full, Holding *held,
                         Diag *diag) {
    p->edition = edition;
    EACH (column, edition->columns) {
        TRY(check_name(p, column->name, diag));
        if (column->type.kind == TYPE_PACKED) {
            return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn cannot publish the array or map %s",
                        diag_show(column->name).text);
        }
    }
    *held = (Holding){.first_new_column = edition->columns.count};
    TRY(p->table.columns.count ? claim(p, full, diag) && add_columns(p, held, diag)
                               : create_table(p, diag));
    TRY(remote_describe(p->remote, p->arena, p->table.name, &p->table, diag));
    p->shape = (Publisher){.remote = p->remote, .table = p->table.name, .key = edition->key};
    EACH (column, edition->columns) TRY(match_column(p, column, diag));
    held->version = p->receipt.version;
    held->fingerprint = p->receipt.fingerprint;
    return true;
}

static Sink *open_publisher(Publication *p, bool by_changes) {
    p->shape.by_changes = by_changes;
    p->publisher = publisher_open(p->arena, p->shape);
    return &p->publisher->sink;
}

Sink *publication_take_changes(Publication *p) { return open_publisher(p, true); }

bool publication_matched(const Publication *p) { return !p->publisher->mismatched; }

// Unlike TRUNCATE, DELETE lets readers go on seeing the old rows until the commit.
bool publication_take_all(Publication *p, Sink **out, Diag *diag) {
    TRY(p->is_new || remote_executef(p->remote, diag, "DELETE FROM %.*s", STR_ARG(p->quoted)));
    EACH (statement, p->retypings) TRY(remote_execute(p->remote, *statement, diag));
    *out = open_publisher(p, false);
    return true;
}

bool publication_commit(Publication *p, Diag *diag) {
    Remote *r = p->remote;
    const Edition *e = p->edition;
    if (p->is_new && e->key_is_unique && adds_key_late(p)) {
        TRY(remote_executef(r, diag, "ALTER TABLE %.*s ADD %.*s", STR_ARG(p->quoted),
                            STR_ARG(sql_primary_key(p->arena, r, e->columns, e->key))));
    }
    Receipt receipt = {p->receipt.exists, e->name,     e->fingerprint,
                       e->version,        p->table.id, p->receipt.made};
    return receipt_write(r, p->arena, p->table.name, &receipt, diag) &&
           remote_run(r, r->driver->commit, diag);
}
