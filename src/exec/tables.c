#include "exec/tables.h"

#include "exec/lookup.h"
#include "table/reader.h"

bool open_table_source(Arena *arena, Runtime *runtime, Store *store, const Rel *scan, Source **out,
                       Diag *diag) {
    (void)diag;
    KeyLookup lookup;
    if (find_lookup(scan, &lookup)) {
        *out = lookup_source_open(arena, runtime, store, scan, lookup);
        return true;
    }
    *out = table_reader_open(arena, runtime, store, scan->table, scan->notes->scan.files);
    return true;
}

typedef struct {
    FileScanner scanner;
    Arena *arena;
    Engine *engine;
} EngineScanner;

// There is nothing to plan. The changes themselves may have come without DuckDB.
static bool scan_files(FileScanner *scanner, const Table *table, FileList files, Sink *sink,
                       Diag *diag) {
    const EngineScanner *s = (EngineScanner *)scanner;
    Rel *scan = rel_numbered_scan(&(RelMaker){.arena = s->arena}, table, NOWHERE);
    scan->notes = CLONE(
        s->arena, (Notes){.consumers = 1, .live = NEW_ARRAY(s->arena, bool, scan->fields.count)});
    memset(scan->notes->live, true, scan->fields.count);
    EACH (file, files) APPEND(s->arena, &scan->notes->scan.files, (ScanFile){.file = *file});
    Tap tap = {.rows = scan};
    APPEND(s->arena, &tap.outlets, (Outlet){.values = fields_exprs(s->arena, scan->fields)});
    Pipeline pipeline = {.taps = {&tap, 1, 1}, .nodes = {&scan, 1, 1}};
    return engine_prepare(s->engine, &pipeline, diag) &&
           engine_run(s->engine, &pipeline, (Endpoints){(Source *[]){NULL}, &sink}, diag);
}

FileScanner *open_file_scanner(Arena *arena, Engine *engine) {
    return &CLONE(arena, (EngineScanner){{scan_files}, arena, engine})->scanner;
}

bool open_change_sink(Arena *arena, Runtime *runtime, Engine *engine, ChangeTarget target,
                      Sink **out, Diag *diag) {
    target.scanner = open_file_scanner(arena, engine);
    return table_changer_open(arena, runtime, &target, out, diag);
}
