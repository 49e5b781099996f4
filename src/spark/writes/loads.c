// A load's sinks. Its reducer takes rows by key, while a changer takes them by file, so on vertices
// the reducer writes its changes to spools, and the load applies those in a job of their own.
#include "spark/writes/internal.h"
#include "table/spool.h"

static Route route_by_key(Spread *spread, double rows) {
    (void)rows;
    Route route = {ROUTE_BY_KEYS, .sorts_apart = true};
    route.keys = spread->write->reducer->keys;
    return route;
}

static bool open_spools(Spread *spread, Diag *diag) {
    Arena *arena = spread->shared.arena;
    Reducer *reducer = spread->write->reducer;
    EACH (change, reducer->targets)
        TRY(spool_open(arena, change->transaction, change->target.store,
                       spool_columns(arena, change->target.table, true),
                       PUSH(arena, &reducer->spools), diag));
    return true;
}

static void wire_reducer(Wire *w, Write *write) {
    wire_portable(w, &write->reducer, write->reducer ? write->reducer->portable : NULL, "a load");
    if (wire_check(w, write->reducer)) WIRE_LIST(w, write->reducer->spools, wire_table_target);
}

static void add_drafts(Wire *w, Piece *piece) {
    Reducer *reducer = piece->write.reducer;
    WIRE_LOCAL(w, reducer->is_helper, piece->vertex > 0);
    EACH (spool, reducer->spools)
        piece_add_draft(piece, &(TableTarget){spool->store, .table = spool->table});
}

static bool open_reducer(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag) {
    (void)scanner;
    Sink **writers = NEW_ARRAY(piece->arena, Sink *, piece->drafted.count);
    for (size_t i = 0; i < piece->drafted.count; i++)
        TRY(table_writer_open(piece->arena, piece->environment->runtime, &piece->drafted.items[i],
                              &writers[i], diag));
    *out = piece->write.reducer->open(piece->write.reducer, piece->arena, writers);
    return true;
}

static void wire_reducer_findings(Wire *w, Piece *piece) {
    piece->write.reducer->add_up(w, piece->write.reducer);
}

static bool fill_spools(Spread *spread, Sink *totals, Diag *diag) {
    (void)diag;
    const Reducer *reducer = spread->write->reducer;
    for (size_t i = 0; i < reducer->spools.count; i++)
        gather_added(spread, i, &reducer->spools.items[i]);
    *totals = (Sink){0};
    return true;
}

const Manner reducer_manner = {route_by_key, open_spools,           wire_reducer, add_drafts,
                               open_reducer, wire_reducer_findings, fill_spools};

static Route route_anywhere(Spread *spread, double rows) {
    (void)spread, (void)rows;
    return (Route){.kind = ROUTE_ANYWHERE};
}

static void wire_summary(Wire *w, Write *write) {
    wire_portable(w, &write->summary, write->summary ? write->summary->portable : NULL, "a load");
    wire_check(w, write->summary);
}

static bool open_summary(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag) {
    (void)scanner, (void)diag;
    *out = &piece->write.summary->sink;
    return true;
}

static void wire_summary_findings(Wire *w, Piece *piece) {
    piece->write.summary->add_up(w, piece->write.summary);
}

const Manner summary_manner = {.route = route_anywhere,
                               .wire_write = wire_summary,
                               .open = open_summary,
                               .wire_findings = wire_summary_findings};
