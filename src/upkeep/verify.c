// Goes through a lake's objects, and has each checked.
#include <stdarg.h>

#include "catalog/lease.h"
#include "exec/progress.h"
#include "load/design.h"
#include "store/path.h"
#include "upkeep/inspection.h"

void fault(Inspection *in, Str path, const char *format, ...) {
    char text[sizeof in->diag->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    listing_text(&in->faults, in->object);
    listing_text(&in->faults, path);
    listing_text(&in->faults, str_from(text));
    in->fault_count++;
}

bool fault_from_failure(Inspection *in, Str path) {
    ErrorCode code = in->diag->code;
    TRY(code != E_CANCELLED && code != E_MEMORY && code != E_UNSUPPORTED);
    fault(in, path, "%s", in->diag->message);
    return true;
}

// The log of a table that has been dropped meanwhile is not there to check.
static MUST_USE bool check_log(Inspection *in, Str folder) {
    Arena *arena = arena_open(NULL);
    bool ok = journal_lock(&in->lake, LOCK_SHARED, arena, &(bool){0}, in->diag) &&
              verify_log(in, folder, arena);
    arena_close(arena);
    return ok;
}

// The scanner runs inside a pipeline, for which the engine has been set up. Any simple one will do.
static MUST_USE bool start_engine(Inspection *in, Binder *b) {
    Rel *row = rel_one_row(b->maker);
    row->notes = NEW(b->arena, Notes);
    return engine_prepare(in->connection->engine, &(Pipeline){.nodes = {&row, 1, 1}}, in->diag);
}

static MUST_USE bool check_table(Inspection *in, Binder *b, ObjectName name) {
    const Table *table;
    Design *design;
    Str folder;
    in->object = object_text(b->arena, name);
    int64_t earlier_faults = in->fault_count;
    TRY(catalog_table_folder(b->transaction, name, &folder, in->diag) && check_log(in, folder));
    if (!catalog_open_table(b->transaction, name, &table, in->diag))
        return in->fault_count > earlier_faults || fault_from_failure(in, folder);
    TRY(design_read(b, table, &design) || fault_from_failure(in, STR(STATE_FOLDER)));
    if (table->files.count) TRY(start_engine(in, b));
    Arena *scratch = arena_open(b->arena);
    size_t done = 0;
    progress_advance(in->connection, 0, done, table->files.count);
    EACH (file, table->files) {
        TRY(verify_file(in, table, file, scratch));
        progress_advance(in->connection, (uint64_t)MAX(file->rows, 0), ++done, table->files.count);
        arena_reset(scratch);
    }
    in->tables++;
    return true;
}

static MUST_USE bool check_definitions(Inspection *in, Binder *b, ObjectName parent) {
    Definitions definitions;
    in->object = object_text(b->arena, parent);
    return catalog_list_definitions(b->transaction, parent, &definitions, in->diag) ||
           fault_from_failure(in, (Str){0});
}

static MUST_USE bool check_all_in(Inspection *in, Binder *b, ObjectName name, ObjectLevel level) {
    if (level == LEVEL_TABLE) {
        if (check_table(in, b, name)) return true;
        TRY(in->diag->code == E_UNSUPPORTED);
        runtime_warn(in->lake.runtime, "a table was not checked: %s", in->diag->message);
        in->unchecked_tables++;
        return true;
    }
    Strs children;
    TRY((!level || check_definitions(in, b, name)) &&
        catalog_list(b->transaction, name, &children, in->diag));
    EACH (child, children) {
        *object_name_part(&name, level + 1) = *child;
        TRY(check_all_in(in, b, name, level + 1));
    }
    return true;
}

// A folder that was removed whole is a table that its user did not want.
static MUST_USE bool check_lost_logs(Inspection *in, Binder *b) {
    EACH_MEMBER (member, in->last_versions) {
        Str folder = member_key(member), listed;
        ObjectName name = folder_table_name(b->arena, folder);
        DeltaLog log = lake_table_log(&in->lake, b->arena, folder);
        int64_t version;
        Strs left;
        if (catalog_table_folder(b->transaction, name, &listed, in->diag)) continue;
        TRY(in->diag->code == E_UNKNOWN_OBJECT &&
            store_list(in->lake.store, folder, b->arena, &left, in->diag) &&
            delta_latest_version(&log, b->arena, &version, in->diag));
        in->object = object_text(b->arena, name);
        if (left.count && version == NO_VERSION) fault(in, folder, "its log is missing");
    }
    return true;
}

static MUST_USE bool check_lake(Inspection *in, Work *work, Str table) {
    Binder *b = upkeep_binder(work, in->diag);
    DatedRecords records;
    ObjectName name;
    TRY(transaction_records(b->transaction, b->arena, &records, in->diag) &&
        records_last_versions(&in->lake, records, b->arena, &in->last_versions, in->diag));
    if (table.ptr) return upkeep_find_table(b, table, &name) && check_table(in, b, name);
    return check_all_in(in, b, (ObjectName){0}, LEVEL_LAKE) &&
           check_all_in(in, b, (ObjectName){.database = STR(STATE_DATABASE)}, LEVEL_DATABASE) &&
           check_lost_logs(in, b);
}

static MUST_USE bool check_journal(Inspection *in) {
    Arena *arena = arena_open(NULL);
    in->object = STR("the lake's log");
    bool ok = journal_lock(&in->lake, LOCK_SHARED, arena, &(bool){0}, in->diag) &&
              verify_journal(in, arena);
    arena_close(arena);
    return ok;
}

// A journal whose end is damaged has been reported, and lets no job begin.
static MUST_USE bool inspect(Inspection *in, Str table) {
    TRY(upkeep_check_lake(in->connection, in->diag) && (table.ptr || check_journal(in)));
    Work work;
    bool began = work_begin(in->connection, DIALECT_TSQL, NOWHERE, true, &work, in->diag);
    return work_end(&work, began && check_lake(in, &work, table), in->diag) ||
           (!began && in->fault_count);
}

static MUST_USE bool conclude(Inspection *in, ShowNote *note, Arena *arena) {
    Str checked =
        str_format(arena, "%s, %s and %s", amount_text(arena, in->tables, "table"),
                   amount_text(arena, in->files, "file"), amount_text(arena, in->rows, "row"));
    TRY(listing_show(in->connection, &in->faults, in->diag));
    if (!in->fault_count && in->unchecked_tables) {
        return FAIL(in->diag, E_UNSUPPORTED, NOWHERE, "no fault in %.*s, but tarn cannot check %s",
                    STR_ARG(checked), amount_text(arena, in->unchecked_tables, "table"));
    }
    if (!in->fault_count) {
        note(str_format(arena, "No fault in %.*s.", STR_ARG(checked)));
        return true;
    }
    diag_set(in->diag, E_CORRUPT, NOWHERE, "found %s in %.*s",
             amount_text(arena, in->fault_count, "fault"), STR_ARG(checked));
    diag_hint(in->diag,
              "Take a damaged file from a backup, or `tarn restore` an earlier version. "
              "`tarn optimize --full` renews statistics and tags.");
    return false;
}

bool upkeep_verify(Connection *c, Str table, ShowNote *note, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Inspection in = {c, upkeep_lake(c), diag, .faults = listing_open(arena, "object path fault")};
    bool ok = inspect(&in, table) && conclude(&in, note, arena);
    arena_close(arena);
    return ok;
}
