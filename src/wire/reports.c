// Brings what vertices found in their files to the coordinator, which judges it as one reader
// would.
#include "bind/files/file_set.h"
#include "streams/streams.h"
#include "wire/internal.h"

bool check_versions(Arena *arena, Store *store, TextFiles files, Diag *diag) {
    Strs paths = {0};
    EACH (file, files) APPEND(arena, &paths, file->path);
    Entry *entries = NEW_ARRAY(arena, Entry, files.count);
    TRY(store_stat_files(store, paths, entries, diag));
    for (size_t i = 0; i < files.count; i++) {
        const TextFile *file = &files.items[i];
        bool is_there = entries[i].kind == ENTRY_FILE;
        if (is_there && entries[i].version == file->version) continue;
        diag_set(diag, is_there ? E_CONFLICT : E_NOT_FOUND, NOWHERE, "%s %s",
                 diag_show(file->path).text,
                 is_there ? "is not the file that the job began with"
                          : "was there when the job began, but an executor cannot find it");
        diag_hint(diag,
                  "Inputs must stay as they are while a job runs, and every executor must "
                  "see the same files.");
        return false;
    }
    return true;
}

// A file that was replaced while it was read comes before all that seemed wrong with its rows.
Str write_report(Arena *arena, const Rel *scan, const Source *source, const Diag *failure) {
    const ListedFiles *list = scan->files.list;
    Wire *w = wire_writer(arena, CLONE(arena, (WireEnd){.arena = arena}));
    Diag diag = {0};
    const Diag *change =
        check_versions(arena, scan->files.set->input.store, list->files, &diag) ? NULL : &diag;
    WIRE_POINTER(w, change, wire_diag);
    WIRE_POINTER(w, failure, wire_diag);
    wire_ints(w, (Ints *)&list->places);
    Str report = STR("");
    bool ok = (!source || source->findings((Source *)source, w, list->places, &diag)) &&
              wire_finish(w, &report, &diag);
    return ok ? report : STR("");
}

Str scan_report(Arena *arena, const Rel *scan, const Source *source) {
    return scan->kind == REL_EXTRACT ? write_report(arena, scan, source, NULL) : STR("");
}

static bool fail_as(const Diag *failure, Diag *diag) {
    *diag = *failure;
    diag->pos = NOWHERE;
    return false;
}

static bool gather(Arena *arena, const Environment *environment, const Rel *scan, Strs reports,
                   Source *totals, Diag *diag) {
    const ListedFiles *list = scan->files.list;
    Source *source = NULL;
    TRY(open_file_source(arena, environment->runtime, scan, &source, diag));
    EACH (report, reports) {
        Wire *w = wire_reader(arena, wire_end_for(arena, environment), *report);
        const Diag *change = NULL, *failure = NULL;
        Ints places = {0};
        WIRE_POINTER(w, change, wire_diag);
        if (change) return fail_as(change, diag);
        WIRE_POINTER(w, failure, wire_diag);
        wire_ints(w, &places);
        EACH (place, places) wire_check(w, (size_t)*place < list->files.count);
        TRY(!source || !wire_ok(w) || source->findings(source, w, places, diag));
        TRY(wire_finish(w, NULL, diag));
        if (failure) return fail_as(failure, diag);
    }
    TRY(!source || source->finish(source, diag));
    totals->rows_read = source ? source->rows_read : list->parquet_rows;
    totals->files_read = source ? source->files_read : list->files.count;
    totals->rows_rejected = source ? source->rows_rejected : 0;
    return true;
}

bool scan_finish(Arena *arena, const Environment *environment, const Rel *scan, Strs reports,
                 Source *totals, Diag *diag) {
    if (scan->kind != REL_EXTRACT) return true;
    Arena *own = arena_open(arena);
    bool ok = gather(own, environment, scan, reports, totals, diag);
    arena_close(own);
    return diag_at(diag, scan->pos, ok);
}
