// Inserts and changes: a vertex runs the table's writer or changer into a draft, and the
// coordinator replays the drafts into the transaction.
#include <roaring/roaring.h>

#include "catalog/delegation.h"
#include "spark/writes/internal.h"
#include "table/settle.h"

// All vertices must agree on the buckets, so their number goes by the estimate. Boundaries need the
// rows themselves (detours.c); false if there are none yet.
static bool settle_target(Spread *spread, double rows) {
    TableTarget *target = TARGET_OF(&spread->shared.write);
    Table *table = arena_copy(spread->shared.arena, target->table, sizeof *table);
    Layout *layout = &table->layout;
    *layout = *target_layout(target);
    if (!layout->buckets && layout->distribution != DISTRIBUTION_NONE) {
        TRY(layout->distribution != DISTRIBUTION_RANGE);
        double bytes = MIN(estimate_bytes(table, rows), (double)INT64_MAX);
        layout->buckets = settle_bucket_count((uint64_t)bytes / partitions_filled(spread->write));
        insert_settle(target->insert, layout);
    }
    target->table = table;
    return true;
}

static Route route_table(Spread *spread, double rows) {
    Piece *shared = &spread->shared;
    if (!settle_target(spread, rows)) return (Route){.kind = ROUTE_COORDINATOR};
    return (shared->write.kind == WRITE_CHANGES ? route_changes : route_inserts)(
        shared->arena, shared->environment, spread->write, TARGET_OF(&shared->write)->table, rows);
}

void wire_table_target(Wire *w, TableTarget *t) {
    WIRE_STRUCT(TableTarget, WIRE_LOCAL(w, t->store, wire_end(w)->store),
                WIRE_AS(w, t->table, wire_table), WIRE_OMIT(t->insert), WIRE_NUMBER(w, t->stray),
                WIRE_AS(w, t->stray_partition, wire_values), WIRE_OMIT(t->rows_encoded),
                WIRE_OMIT(t->draft), WIRE_NUMBER(w, t->compacts));
}

static void wire_insert(Wire *w, Write *write) { wire_table_target(w, &write->table); }

static void wire_change(Wire *w, Write *write) {
    ChangeTarget *c = &write->change;
    wire_table_target(w, &c->target);
    size_t columns = c->target.table ? c->target.table->columns.count : 0;
    WIRE_STRUCT(ChangeTarget, WIRE_OMIT(c->target), WIRE_OMIT(c->transaction),
                WIRE_AS(w, c->patched_columns, wire_ints),
                WIRE_ARRAY(w, c->differing, columns, wire_bool), WIRE_NUMBER(w, c->repeats_fail),
                WIRE_OMIT(c->scanner));
}

void piece_add_draft(Piece *piece, TableTarget *target) {
    target->draft = draft_open(piece->arena);
    APPEND(piece->arena, &piece->drafted, *target);
}

// Vertices start their turns at different buckets. A changer is told of the files that it owns.
static void wire_table_assignment(Wire *w, Piece *piece) {
    TableTarget *target = TARGET_OF(&piece->write);
    const Table *table = target->table;
    if (!wire_check(w, table)) return;
    int64_t rows_before = target_rows_before(target) +
                          (int64_t)piece->vertex * table->layout.buckets / piece->vertices;
    WIRE_NUMBER(w, rows_before);
    piece_add_draft(piece, target);
    target->draft->rows_before = rows_before;
    if (piece->write.kind != WRITE_CHANGES) return;
    for (size_t i = (size_t)piece->vertex; i < table->files.count; i += (size_t)piece->vertices)
        wire_table_file(w, table, &(const DataFile *){&table->files.items[i]});
}

static bool open_table(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag) {
    Write *write = &piece->write;
    Runtime *runtime = piece->environment->runtime;
    write->change.scanner = scanner;
    return write->kind == WRITE_CHANGES
               ? table_changer_open(piece->arena, runtime, &write->change, out, diag)
               : table_writer_open(piece->arena, runtime, &write->table, out, diag);
}

static void free_rows(void *rows) { roaring_bitmap_free(rows); }

static void wire_removal(Wire *w, Removal *removal) {
    Str bytes = {0};
    if (removal->masked) {
        char *space =
            arena_alloc(wire_arena(w), roaring_bitmap_portable_size_in_bytes(removal->masked));
        bytes = (Str){space, roaring_bitmap_portable_serialize(removal->masked, space)};
    }
    WIRE_NUMBER(w, removal->file);
    WIRE_STR(w, bytes);
    if (!wire_reads(w) || !bytes.len) return;
    roaring_bitmap_t *rows = roaring_bitmap_portable_deserialize_safe(bytes.ptr, bytes.len);
    if (wire_check(w, rows)) arena_defer(wire_arena(w), free_rows, rows);
    removal->masked = rows;
}

static void wire_files(Wire *w, const Table *table, DataFiles *files) {
    wire_list(w, files, sizeof(DataFile));
    EACH (file, *files) wire_data_file(w, table, file);
}

void wire_drafted(Wire *w, Piece *piece) {
    EACH (target, piece->drafted) {
        Draft *draft = target->draft;
        wire_files(w, target->table, &draft->added);
        wire_files(w, target->table, &draft->rewritten);
        WIRE_LIST(w, draft->removals, wire_removal);
        EACH (removal, draft->removals)
            wire_check(w, (size_t)removal->file < target->table->files.count);
    }
}

void gather_added(const Spread *spread, size_t place, const TableTarget *target) {
    DataFiles files = {0};
    for (int i = 0; i < spread->shared.vertices; i++) {
        EACH (file, spread->pieces[i].drafted.items[place].draft->added)
            APPEND(spread->shared.arena, &files, *file);
    }
    target_add_files(target, files, target_layout(target));
}

static bool finish_insert(Spread *spread, Sink *totals, Diag *diag) {
    (void)totals, (void)diag;
    gather_added(spread, 0, &spread->write->table);
    return true;
}

static bool finish_change(Spread *spread, Sink *totals, Diag *diag) {
    (void)totals;
    const ChangeTarget *change = &spread->write->change;
    DataFiles rewritten = {0};
    for (int i = 0; i < spread->shared.vertices; i++) {
        const Draft *draft = spread->pieces[i].drafted.items->draft;
        EACH (removal, draft->removals)
            TRY(target_remove_file(&change->target, change->transaction, *removal, diag));
        EACH (file, draft->rewritten) APPEND(spread->shared.arena, &rewritten, *file);
    }
    gather_added(spread, 0, &change->target);
    return target_add_rewritten(&change->target, change->transaction, rewritten, diag);
}

const Manner insert_manner = {.route = route_table,
                              .wire_write = wire_insert,
                              .wire_assignment = wire_table_assignment,
                              .open = open_table,
                              .finish = finish_insert};
const Manner change_manner = {.route = route_table,
                              .wire_write = wire_change,
                              .wire_assignment = wire_table_assignment,
                              .open = open_table,
                              .finish = finish_change};
