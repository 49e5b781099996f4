// Binds EXTRACT.
#include "bind/extract/extract.h"

#include "bind/extract/samples.h"
#include "bind/extract/using.h"
#include "bind/files/file_set.h"
#include "bind/tables/tables.h"
#include "bind/usql/code.h"

typedef LIST(PathTemplate) PathTemplates;

bool bind_path_template(Binder *b, const Node *node, PathTemplate *out) {
    Value written;
    TRY(bind_constant(b, node, NULLABLE(STRING), &written));
    if (written.null) return FAIL(b->diag, E_BAD_PATH, node->pos, "the path is null");
    return diag_at(b->diag, node->pos, template_parse(b->arena, written.text, out, b->diag));
}

static const Hole *hole_for(const PathTemplate *path, Str column) {
    EACH (hole, path->holes) {
        if (str_equal(hole->column, column)) return hole;
    }
    return NULL;
}

// A column that any path names is virtual, and so are the file's properties.
static bool bind_schema(Binder *b, ColumnDefs columns, PathTemplates paths, FileSet *set,
                        Fields *out) {
    LIST(ColumnOrigin) origins = {0};
    for (size_t i = 0; i < columns.count; i++) {
        const ColumnDef *declared = &columns.items[i];
        VirtualColumn column = {VIRTUAL_HOLE, .type = declared->type};
        bool is_virtual = declared->file_property.text.len;
        if (is_virtual && !file_property_named(declared->file_property.text, &column))
            return FAIL(b->diag, E_UNKNOWN_FUNCTION, declared->file_property.pos,
                        "expected FILE.URI, LENGTH, MODIFIED or CREATED");
        column.name = declared->name.text;
        EACH (path, paths) is_virtual |= hole_for(path, column.name) != NULL;
        APPEND(b->arena, out, rel_field(b->maker, column.name, column.type));
        size_t index = is_virtual ? set->virtuals.count : i - set->virtuals.count;
        APPEND(b->arena, &origins,
               (ColumnOrigin){.kind = is_virtual ? FROM_FILE : FROM_FIELD, .index = (int)index});
        if (is_virtual) APPEND(b->arena, &set->virtuals, column);
    }
    set->input.origins = origins.items;
    return true;
}

static bool check_holes(Binder *b, const PathTemplate *path, Fields fields, const FileSet *set) {
    EACH (hole, path->holes) {
        int place;
        if (!hole->column.len) continue;
        TRY(bind_column_name(b, fields_columns(b->arena, fields), (Name){.text = hole->column},
                             &place) &&
            template_check_column(*hole, fields.items[place].type, b->diag));
        const Hole *first = hole_for(path, hole->column);
        if (set->virtuals.items[set->input.origins[place].index].kind != VIRTUAL_HOLE ||
            !first->part != !hole->part) {
            return FAIL(b->diag, E_BAD_PATH, NOWHERE, "the column '%.*s' is given in two ways",
                        STR_ARG(hole->column));
        }
    }
    EACH (column, set->virtuals) {
        if (column->kind != VIRTUAL_HOLE || hole_for(path, column->name)) continue;
        return FAIL(b->diag, E_BAD_PATH, NOWHERE,
                    "this path lacks the virtual column '%.*s', which another has",
                    STR_ARG(column->name));
    }
    return true;
}

static bool bind_extractor(Binder *b, const Node *code, FileSet *set, Rel *scan) {
    const Name *method = built_in_method(code, PATH_INPUT);
    ColumnOrigin *origins = (ColumnOrigin *)set->input.origins;
    Columns stored = {0};
    for (size_t i = 0; i < scan->fields.count; i++) {
        Field field = scan->fields.items[i];
        if (origins[i].kind != FROM_FILE)
            APPEND(b->arena, &stored, (Column){.name = field.name, .type = field.type});
    }
    if (!method) {
        return bind_sample_extractor(b, code, stored, &set->extractor) &&
               (set->extractor || refuse_user_code(b, code, "extractor"));
    }
    if (!calls_parquet(code, method))
        return refuse_complex_columns(b, stored, *method) &&
               bind_text_dialect(b, code, PATH_INPUT, &set->input.dialect);
    scan->files.format = FORMAT_PARQUET;
    set->input.width = ANY_WIDTH;
    for (size_t i = 0; i < scan->fields.count; i++) {
        if (origins[i].kind != FROM_FILE) origins[i].kind = FROM_HEADER;
    }
    return bind_named_arguments(b, &(NamedArgument){0}, code, NULL);
}

// A file that is named must exist. If `list` is not null, it holds the file open.
static bool add_path(Binder *b, const PathTemplate *path, FileSet *set, ListedFiles *list) {
    Store *store = b->environment->store;
    FilePattern pattern;
    TRY(pattern_from_template(store, *path, b->arena, &pattern, b->diag));
    if (!list) APPEND(b->arena, &set->patterns, pattern);
    if (path->holes.count) return check_scan_root(store, pattern.root, b->diag);
    Arena *arena = list ? b->arena : arena_open(b->arena);
    InFile *file;
    if (!store_open_file(store, pattern.root, arena, &file, b->diag)) {
        // A project may be checked far from its data.
        TRY(set->runtime->only_checks && b->diag->code == E_NOT_FOUND);
        runtime_warn(set->runtime, "%s", b->diag->message);
    } else if (list) {
        APPEND(arena, &list->files,
               (TextFile){.path = pattern.root,
                          .size = in_file_size(file),
                          .pinned = file,
                          .version = in_file_version(file)});
    } else {
        arena_close(arena);
    }
    return true;
}

bool bind_extract(Binder *b, const Query *query, Rel **out) {
    const Extract *extract = &query->extract;
    const Environment *e = b->environment;
    FileSet *set = CLONE(b->arena, (FileSet){.search.store = e->store,
                                             .input.store = e->store,
                                             .reader = e->parquet_reader,
                                             .runtime = e->runtime,
                                             .language = b->language,
                                             .typer = b->typer});
    Rel scan = {.kind = REL_EXTRACT, .pos = query->pos, .files.set = set};
    PathTemplates paths = {0};
    EACH (node, extract->paths) TRY(bind_path_template(b, *node, PUSH(b->arena, &paths)));
    ColumnDefs columns;
    TRY(bind_column_types(b, extract->columns, &columns) &&
        bind_schema(b, columns, paths, set, &scan.fields) &&
        check_distinct_names(b, scan.fields, query->pos) &&
        bind_extractor(b, extract->extractor, set, &scan));
    bool is_listed_late = set->virtuals.count || scan.files.format == FORMAT_PARQUET;
    EACH (path, paths) is_listed_late |= path->holes.count > 0;
    ListedFiles *list = is_listed_late ? NULL : NEW(b->arena, ListedFiles);
    for (size_t i = 0; i < paths.count; i++) {
        TRY(diag_at(b->diag, extract->paths.items[i]->pos,
                    check_holes(b, &paths.items[i], scan.fields, set) &&
                        add_path(b, &paths.items[i], set, list)));
    }
    scan.files.list = list;
    *out = rel_new(b->maker, scan, NULL, NULL);
    return true;
}
