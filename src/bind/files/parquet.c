#include "bind/files/parquet.h"

#include "bind/files/screen.h"
#include "bind/files/stored.h"
#include "parquet/outline.h"
#include "store/ahead.h"
#include "tsql/typing.h"

typedef struct {
    Arena *arena;
    Store *store;
    ParquetReader *reader;
    ListedFiles *list;
    Strs schemas;  // Of each group.
    FileQueue *queue;
    Diag *diag;
} Survey;

bool is_parquet_file(InFile *file) {
    Arena *arena = arena_open(NULL);
    Str footer;
    bool is = footer_bytes(arena, file, &footer, &(Diag){0}) && footer.len;
    arena_close(arena);
    return is;
}

static bool read_outline(const Survey *s, Arena *scratch, const TextFile *listed, Outline *out) {
    InFile *file;
    Str footer;
    TRY(file_queue_take(s->queue, (size_t)(listed - s->list->files.items), scratch, &file,
                        s->diag) &&
        footer_bytes(scratch, file, &footer, s->diag));
    if (footer.len && footer_outline(footer, out)) return true;
    diag_set(s->diag, E_CORRUPT, NOWHERE, "%s is not a Parquet file, or is damaged",
             diag_show(listed->path).text);
    diag_hint(s->diag, "To leave other files out, end the path with /*.parquet.");
    return false;
}

// DuckDB takes a millisecond to describe a file, so it sees only the first of each schema.
static bool add_to_group(Survey *s, Arena *scratch, const TextFile *file) {
    Outline outline;
    TRY(read_outline(s, scratch, file, &outline));
    s->list->parquet_rows += outline.rows;
    if (file->rows_read) *file->rows_read += outline.rows;
    size_t group = 0;
    while (group < s->schemas.count && !str_equal(s->schemas.items[group], outline.schema)) group++;
    if (group == s->schemas.count) {
        APPEND(s->arena, &s->schemas, str_copy(s->arena, outline.schema));
        ParquetColumns *columns = &PUSH(s->arena, &s->list->groups)->columns;
        TRY(blame_file(
            s->diag, file->path,
            s->reader->describe(s->reader, file->path, file->size, s->arena, columns, s->diag)));
    }
    APPEND(s->arena, &s->list->groups.items[group].files, *file);
    return true;
}

// Cloud stores mark a folder with an empty file.
static bool survey_files(Survey *s) {
    Arena *arena = arena_open(NULL), *scratch = arena_open(arena);
    KnownFiles files = {0};
    EACH (file, s->list->files)
        APPEND(arena, &files, (KnownFile){file->size ? file->path : STR(""), file->size});
    s->queue = file_queue_open(arena, s->store, files, READ_FOOTER_FIRST);
    bool ok = true;
    EACH (file, s->list->files) {
        ok = ok && (!file->size || add_to_group(s, scratch, file));
        arena_reset(scratch);
    }
    arena_close(arena);
    return ok;
}

static bool match_group(Arena *arena, const Rel *scan, const bool *live, ParquetGroup *group,
                        Diag *diag) {
    const FileSet *set = scan->files.set;
    Matching m = {.language = set->language,
                  .typer = set->typer,
                  .input = &set->input,
                  .fields = scan->fields,
                  .live = live,
                  .columns = group->columns,
                  .pos = scan->pos};
    m.typer.arena = arena;
    m.typer.diag = diag;
    for (size_t i = 0; i < group->columns.count; i++) {
        Type type = group->columns.items[i].type;
        APPEND(arena, &m.stored, expr_column(arena, FIRST_STORED_ID + (int)i, type, scan->pos));
    }
    return blame_file(diag, group->files.items[0].path, match_stored(&m, &group->values));
}

// A load would blank the column that it has stored.
static bool doubt_missing(const Rel *scan, const bool *live, const ListedFiles *list, Diag *diag) {
    for (size_t i = 0; list->groups.count && i < scan->fields.count; i++) {
        Str name = scan->fields.items[i].name;
        bool found = !live[i] || scan->files.set->input.origins[i].kind != FROM_HEADER;
        EACH (group, list->groups) found |= find_stored(group->columns, name) >= 0;
        if (found) continue;
        Diag note;
        diag_set(&note, E_UNKNOWN_COLUMN, scan->pos, "no file that is read has a column named %s",
                 diag_show(name).text);
        if (scan->files.set->input.purpose == READ_LOADED) {
            *diag = note;
            diag_hint(diag, "Name the columns as the files do. To load nulls, select NULL.");
            return false;
        }
        runtime_warn(scan->files.set->runtime, "%s", note.message);
    }
    return true;
}

bool group_parquet_files(Arena *arena, const Rel *scan, const bool *live, ListedFiles *list,
                         Diag *diag) {
    const FileSet *set = scan->files.set;
    TRY(survey_files(&(Survey){arena, set->search.store, set->reader, list, .diag = diag}));
    EACH (group, list->groups) TRY(match_group(arena, scan, live, group, diag));
    screen_groups(arena, scan, list);
    return doubt_missing(scan, live, list, diag);
}

static bool is_dated(Type type) { return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP; }

// T-SQL's precedence would make numbers of text, and floats of large integers.
static bool widen_to_hold(Arena *arena, Column *column, Type other, Diag *diag) {
    Type *type = &column->type;
    if (other.kind == TYPE_NULL || type_same(*type, other)) return true;
    if (type->kind == TYPE_NULL || other.kind == TYPE_STRING) {
        *type = other;
    } else if (tsql_is_numeric(*type) && tsql_is_numeric(other)) {
        bool real = type_is_real(*type) || type_is_real(other);
        *type = real ? TYPE(DOUBLE) : tsql_higher_type(*type, other);
    } else if (is_dated(*type) && is_dated(other)) {
        *type = TYPE(TIMESTAMP);
    } else if (type->kind != TYPE_STRING) {
        diag_set(diag, E_TYPE_MISMATCH, NOWHERE, "the column %s is %s here, and %s in another file",
                 diag_show(column->name).text, TYPE_NAME(arena, other), TYPE_NAME(arena, *type));
        diag_hint(diag, "Declare the columns, or read those files apart.");
        return false;
    }
    return true;
}

bool infer_parquet_columns(Arena *arena, Store *store, ParquetReader *reader, TextFiles files,
                           Columns *out, Diag *diag) {
    ListedFiles list = {.files = files};
    TRY(survey_files(&(Survey){arena, store, reader, &list, .diag = diag}));
    ParquetColumns seen = {0};
    *out = (Columns){0};
    EACH (group, list.groups) {
        EACH (column, group->columns) {
            int place = find_stored(seen, column->name);
            Type type = column->unsupported ? TYPE(STRING) : tsql_native_type(column->type);
            if (place < 0) {
                APPEND(arena, &seen, *column);
                APPEND(arena, out, (Column){.name = column->name, .type = type});
                continue;
            }
            TRY(blame_file(diag, group->files.items[0].path,
                           widen_to_hold(arena, &out->items[place], type, diag)));
        }
    }
    EACH (column, *out) {
        column->type = column->type.kind == TYPE_NULL ? TYPE(STRING) : column->type;
        column->type.nullable = true;
    }
    return out->count || FAIL(diag, E_NOT_FOUND, NOWHERE, "there is no file to take columns from");
}
