// An attempt that fails removes its own data files. One that succeeds lists them in a note, since
// its report may lose to another's, or the job may fail. Those of a killed one are left to vacuum.
#include <stdlib.h>

#include "catalog/delegation.h"
#include "plan/stages.h"
#include "spark/writes/internal.h"
#include "store/path.h"

#define NOTE_SUFFIX ".files"

// The one table that it writes outside the job's folder, or null.
static const TableTarget *table_of(const Piece *piece) {
    const TableTarget *target = piece->drafted.items;
    return target && !path_within(target->table->folder, path_parent(piece->folder)) ? target
                                                                                     : NULL;
}

bool leave_note(Piece *piece, Diag *diag) {
    const TableTarget *target = table_of(piece);
    if (!target || !target->draft->named.count) return true;
    Arena *arena = piece->arena;
    Wire *w = wire_writer(arena, piece->end);
    Str names, id = random_uuid(arena);
    OutFile *file;
    wire_strs(w, &target->draft->named);
    piece->note = str_format(arena, "%.*s" NOTE_SUFFIX, STR_ARG(id));
    return wire_finish(w, &names, diag) &&
           store_new_file(target->store, path_join(arena, piece->folder, piece->note), arena, &file,
                          diag) &&
           out_file_write(file, 0, names, diag) && out_file_finish(file, diag);
}

void remove_unreported(void *argument) {
    const Piece *piece = argument;
    const TableTarget *target = table_of(piece);
    if (piece->reported || !target) return;
    EACH (name, target->draft->named) {
        Str path = path_join(target->draft->arena, target->table->folder, *name);
        if (store_remove(target->store, path, &(Diag){0}))
            store_prune(target->store, path_parent(path), target->table->folder);
    }
}

static int compare_names(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

// The list is sorted.
static Strs reported_notes(Arena *arena, const Spread *spread) {
    Strs notes = {0};
    APPEND(arena, &notes, STR(""));
    for (int i = 0; i < spread->shared.vertices; i++) {
        if (spread->pieces[i].reported) APPEND(arena, &notes, spread->pieces[i].note);
    }
    qsort(notes.items, notes.count, sizeof(Str), compare_names);
    return notes;
}

static bool adopt_noted(Arena *arena, const Spread *spread, Str note, Diag *diag) {
    const Piece *shared = &spread->shared;
    Str bytes;
    Strs names = {0};
    TRY(store_read(shared->environment->store, path_join(arena, shared->folder, note), arena,
                   &bytes, diag));
    Wire *w = wire_reader(arena, shared->end, bytes);
    wire_strs(w, &names);
    TRY(wire_finish(w, NULL, diag));
    EACH (name, names)
        catalog_adopt_file(shared->environment->transaction, write_table(&shared->write)->folder,
                           *name);
    return true;
}

// What fails here is left to vacuum too.
void sweep_attempts(void *argument) {
    Spread *spread = argument;
    const Piece *shared = &spread->shared;
    if (spread->swept || !shared->folder.len || !shared->end) return;
    spread->swept = true;
    Arena *arena = arena_open(NULL);
    Diag ignored;
    Strs names, reported = reported_notes(arena, spread);
    if (store_list(shared->environment->store, shared->folder, arena, &names, &ignored)) {
        EACH (name, names) {
            if (str_ends_with(*name, STR(NOTE_SUFFIX)) &&
                !bsearch(name, reported.items, reported.count, sizeof(Str), compare_names))
                adopt_noted(arena, spread, *name, &ignored);
        }
    }
    (void)!store_remove(shared->environment->store, shared->folder, &ignored);
    arena_close(arena);
}
