// Makes an earlier version of a table, or a dropped one, its latest.
#include "bind/change/tracking.h"
#include "bind/tables/loaded.h"
#include "exec/attempts.h"
#include "upkeep/internal.h"

typedef struct {
    Str table;
    When when;
    Listing result;
} Restore;

// A dropped table may have gone with its schema or its database.
static MUST_USE bool make_place(Binder *b, ObjectName *name) {
    for (ObjectLevel level;;) {
        TRY(upkeep_spell(b, name, &level));
        if (level >= LEVEL_SCHEMA) return true;
        ObjectName parent = {name->database, .schema = level ? name->schema : (Str){0}};
        TRY(catalog_create_namespace(b->transaction, parent, b->diag));
    }
}

// Those who read its changes must learn of this one, so tracking stays as it is.
static MUST_USE bool keep_tracking(Binder *b, ObjectName name, Table *restored) {
    const Table *current;
    TRY(find_table(b, name, &current));
    if (!current) return true;
    restored->layout.tracking = current->layout.tracking;
    return check_tracking_survives(b, current, restored->columns, NOWHERE);
}

static MUST_USE bool refuse_no_version(Binder *b, ObjectName name) {
    Str label = object_text(b->arena, name);
    diag_set(b->diag, E_USAGE, NOWHERE, "cannot restore %.*s without --version or --time",
             STR_ARG(label));
    diag_hint(
        b->diag,
        "`tarn history` lists its versions. A --time also finds a dropped table of that name.");
    return false;
}

static bool restore(Work *work, void *context, bool *repeatable, Diag *diag) {
    (void)repeatable;
    Restore *r = context;
    Binder *b = upkeep_binder(work, diag);
    PastTable *past = NEW(b->arena, PastTable);
    TRY(upkeep_find_past(b, r->table, r->when, past));
    ObjectName name = past->table.name;
    if (r->when.kind == WHEN_LAST && !past->dropped_by) return refuse_no_version(b, name);
    Str text = str_format(b->arena, "tarn restore %.*s --version %lld%s", STR_ARG(r->table),
                          (long long)past->snapshot->version, past->dropped_by ? " (dropped)" : "");
    transaction_note_statement(b->transaction, NULL, text, NOWHERE);
    TRY(past_check_files(b->transaction, past, b->arena, diag) && make_place(b, &name) &&
        keep_tracking(b, name, &past->table) && restore_with_load(b, name, past, r->when));
    r->result.cells.count = 0;
    listing_text(&r->result, object_text(b->arena, name));
    listing_number(&r->result, past->snapshot->version);
    listing_number(&r->result, live_rows(past->table.files));
    listing_number(&r->result, (int64_t)past->table.files.count);
    return true;
}

bool upkeep_restore(Connection *c, Str table, When when, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Restore r = {table, when, listing_open(arena, "table #restored_version #rows #files")};
    Work work;
    bool ok = work_attempt(c, DIALECT_TSQL, NOWHERE, restore, &r, &work, diag) &&
              listing_show(c, &r.result, diag);
    arena_close(arena);
    return ok;
}
