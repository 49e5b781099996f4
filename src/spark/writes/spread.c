// Takes a write from the coordinator to its vertices and back, in the manner of its kind.
#include "catalog/delegation.h"
#include "plan/stages.h"
#include "spark/writes/internal.h"
#include "store/path.h"

// Null if the write stays with the coordinator.
static const Manner *manner_of(Store *store, const Write *write) {
    const Table *table = write_table(write);
    if (table && store_is_private(store, table->folder)) return NULL;
    switch (write->kind) {
    case WRITE_TEXT:
    case WRITE_PARQUET: return &file_manner;
    case WRITE_TABLE: return &insert_manner;
    case WRITE_CHANGES: return &change_manner;
    case WRITE_REDUCED: return &reducer_manner;
    default: return write->summary ? &summary_manner : NULL;
    }
}

Spread *spread_open(Arena *arena, const Environment *environment, const Write *write,
                    double estimated_rows, Route *route) {
    const Manner *manner = manner_of(environment->store, write);
    Spread *spread = CLONE(
        arena, (Spread){{arena, environment, .manner = manner, .write = *write}, .write = write});
    *route = manner ? manner->route(spread, estimated_rows) : (Route){.kind = ROUTE_COORDINATOR};
    return spread;
}

static void wire_shared(Wire *w, Piece *piece) {
    piece->end = wire_end(w);
    WIRE_STATIC(w, piece->manner);
    WIRE_NUMBER(w, piece->vertices);
    WIRE_STR(w, piece->folder);
    WIRE_NUMBER(w, piece->write.kind);
    if (wire_check(w, piece->manner)) piece->manner->wire_write(w, &piece->write);
}

static void wire_assignment(Wire *w, Piece *piece) {
    WIRE_NUMBER(w, piece->vertex);
    if (piece->manner->wire_assignment) piece->manner->wire_assignment(w, piece);
}

static void wire_report(Wire *w, Piece *piece) {
    Sink *s = &piece->counts;
    WIRE_STRUCT(Sink, WIRE_OMIT(s->write), WIRE_OMIT(s->finish), WIRE_NUMBER(w, s->rows_written),
                WIRE_NUMBER(w, s->files_written), WIRE_NUMBER(w, s->bytes_written),
                WIRE_NUMBER(w, s->rows_read), WIRE_NUMBER(w, s->files_read),
                WIRE_NUMBER(w, s->rows_changed));
    WIRE_STR(w, piece->note);
    wire_drafted(w, piece);
    if (piece->manner->wire_findings) piece->manner->wire_findings(w, piece);
}

static bool choose_folder(Spread *spread, Diag *diag) {
    Piece *shared = &spread->shared;
    Str folder;
    if (shared->write.summary) return true;
    TRY(catalog_work_folder(shared->environment->transaction, shared->arena, &folder, diag));
    shared->folder = path_join(shared->arena, folder, random_uuid(shared->arena));
    arena_defer(shared->arena, sweep_attempts, spread);
    return true;
}

bool spread_put(Spread *spread, int vertices, Wire *program, Strs *assignments, Diag *diag) {
    Piece *shared = &spread->shared;
    shared->vertices = vertices;
    spread->pieces = NEW_ARRAY(shared->arena, Piece, (size_t)vertices);
    TRY(choose_folder(spread, diag) &&
        (!shared->manner->prepare || shared->manner->prepare(spread, diag)));
    wire_shared(program, shared);
    *assignments = (Strs){0};
    for (int i = 0; i < vertices; i++) {
        Wire *w = wire_writer(shared->arena, shared->end);
        spread->pieces[i] = *shared;
        spread->pieces[i].vertex = i;
        wire_assignment(w, &spread->pieces[i]);
        TRY(wire_finish(w, PUSH(shared->arena, assignments), diag));
    }
    return true;
}

static void add_counts(Sink *totals, const Sink *counts) {
    totals->rows_written += counts->rows_written;
    totals->files_written += counts->files_written;
    totals->bytes_written += counts->bytes_written;
    totals->rows_read += counts->rows_read;
    totals->files_read += counts->files_read;
    totals->rows_changed += counts->rows_changed;
}

// A spool's files go with its folder.
static void adopt_files(Piece *piece) {
    Transaction *t = piece->environment->transaction;
    EACH (target, piece->note.len ? piece->drafted : (__typeof__(piece->drafted)){0}) {
        EACH (file, target->draft->added) catalog_adopt_file(t, target->table->folder, file->path);
        EACH (file, target->draft->rewritten)
            catalog_adopt_file(t, target->table->folder, file->path);
    }
    piece->reported = true;
}

bool spread_finish(Spread *spread, Strs reports, Sink *totals, Diag *diag) {
    const Piece *shared = &spread->shared;
    assert(reports.count == (size_t)shared->vertices);
    *totals = (Sink){0};
    for (size_t i = 0; i < reports.count; i++) {
        Wire *w = wire_reader(shared->arena, shared->end, reports.items[i]);
        wire_report(w, &spread->pieces[i]);
        TRY(wire_finish(w, NULL, diag));
        adopt_files(&spread->pieces[i]);
        add_counts(totals, &spread->pieces[i].counts);
    }
    TRY(!shared->manner->finish || shared->manner->finish(spread, totals, diag));
    sweep_attempts(spread);
    return true;
}

bool piece_get(Arena *arena, const Environment *environment, Wire *program, Str assignment,
               Piece **out, Diag *diag) {
    Piece *piece = *out = CLONE(arena, (Piece){arena, .environment = environment});
    wire_shared(program, piece);
    if (!wire_ok(program)) return wire_finish(program, NULL, diag);
    Wire *w = wire_reader(arena, piece->end, assignment);
    wire_assignment(w, piece);
    return wire_finish(w, NULL, diag);
}

bool piece_open(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag) {
    TRY(piece->manner->open(piece, scanner, &piece->sink, diag));
    arena_defer(piece->arena, remove_unreported, piece);
    *out = piece->sink;
    return true;
}

bool piece_report(Piece *piece, Str *out, Diag *diag) {
    TRY(leave_note(piece, diag));
    piece->reported = true;
    piece->counts = *piece->sink;
    Wire *w = wire_writer(piece->arena, piece->end);
    wire_report(w, piece);
    return wire_finish(w, out, diag);
}
