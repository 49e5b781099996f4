// Runs a vacuum for a connection, and tells what it removed.

#include "upkeep/internal.h"

static const char *const waste_names[WASTE_KINDS] = {
    [WASTE_OLD_FILE] = "old data",  [WASTE_ORPHAN] = "orphan",   [WASTE_LOG_ENTRY] = "log entry",
    [WASTE_RECORD] = "lake record", [WASTE_DROPPED] = "dropped", [WASTE_LEFTOVER] = "leftover"};

// The transaction ends first, or its lease would hold the vacuum back.
static MUST_USE bool find_folder(Connection *c, Str table, Arena *arena, Str *out, Diag *diag) {
    Work work;
    PastTable past;
    bool ok = work_begin(c, DIALECT_TSQL, NOWHERE, true, &work, diag) &&
              upkeep_find_past(upkeep_binder(&work, diag), table, (When){.kind = WHEN_LAST}, &past);
    if (ok) *out = str_copy(arena, past.table.folder);
    return work_end(&work, ok, diag);
}

static void add_waste(Listing *listing, const Waste *waste) {
    listing_text(listing, str_from(waste_names[waste->kind]));
    listing_number(listing, (int64_t)waste->files);
    listing_number(listing, (int64_t)waste->bytes);
    if (waste->path.len) listing_text(listing, waste->path);
}

// A dry run lists each path, and a real one the sum of each kind.
static MUST_USE bool show_wastes(Connection *c, Wastes wastes, bool dry_run, ShowNote *note,
                                 Arena *arena, Diag *diag) {
    Listing listing =
        listing_open(arena, dry_run ? "kind #files #bytes path" : "kind #files #bytes");
    Waste total = {0};
    for (WasteKind kind = 0; kind < WASTE_KINDS; kind++) {
        Waste sum = {.kind = kind};
        EACH (waste, wastes) {
            if (waste->kind != kind) continue;
            if (dry_run) add_waste(&listing, waste);
            sum.files += waste->files;
            sum.bytes += waste->bytes;
        }
        if (!dry_run && sum.files) add_waste(&listing, &sum);
        total.files += sum.files;
        total.bytes += sum.bytes;
    }
    TRY(listing_show(c, &listing, diag));
    note(str_format(arena, "%s %s, %s.", dry_run ? "Would remove" : "Removed",
                    amount_text(arena, total.files, "file"), bytes_text(arena, total.bytes)));
    return true;
}

static MUST_USE bool run_vacuum(Connection *c, Str table, VacuumOptions options, ShowNote *note,
                                Arena *arena, Diag *diag) {
    Lake lake = upkeep_lake(c);
    Wastes wastes;
    Diag failure;
    options.now_us = connection_now_us(c);
    TRY(upkeep_check_lake(c, diag) &&
        (!table.ptr || find_folder(c, table, arena, &options.folder, diag)));
    bool ok = vacuum(&lake, &options, arena, &wastes, &failure);
    if (ok || wastes.count) TRY(show_wastes(c, wastes, options.dry_run, note, arena, diag));
    if (!ok) *diag = failure;
    return ok;
}

bool upkeep_vacuum(Connection *c, Str table, VacuumOptions options, ShowNote *note, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = run_vacuum(c, table, options, note, arena, diag);
    arena_close(arena);
    return ok;
}
