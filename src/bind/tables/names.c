// Binds USE, CREATE of databases and schemas, DROP, RENAME and TRANSFER.
#include "bind/tables/internal.h"
#include "bind/tables/loaded.h"

static ObjectLevel level_of(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_USE_DATABASE:
    case STATEMENT_CREATE_DATABASE:
    case STATEMENT_DROP_DATABASE: return LEVEL_DATABASE;
    case STATEMENT_USE_SCHEMA:
    case STATEMENT_CREATE_SCHEMA:
    case STATEMENT_DROP_SCHEMA: return LEVEL_SCHEMA;
    default: return LEVEL_TABLE;
    }
}

// T-SQL's number for a missing object depends on the statement.
static bool number_missing(Binder *b, int number) {
    return b->diag->code == E_UNKNOWN_OBJECT && diag_number(b->diag, number);
}

bool bind_subject(Binder *b, const Statement *s, const Table **out) {
    const Definition *definition;
    bool inserts = s->kind == STATEMENT_INSERT || s->kind == STATEMENT_COPY;
    int number = inserts ? 208 : s->kind == STATEMENT_TRUNCATE ? 4701 : 4902;
    if (!bind_definition(b, s->name, &definition)) return number_missing(b, number);
    if (!definition ||
        (definition->kind != DEFINITION_VIEW && definition->kind != DEFINITION_EXTERNAL_TABLE))
        return bind_table(b, s->name, out) || number_missing(b, number);
    Pos pos = s->name.items[0].pos;
    Str name = definition->name.table;
    if (definition->kind == DEFINITION_EXTERNAL_TABLE) {
        diag_set(b->diag, E_EXTERNAL_TARGET, pos, "cannot change %.*s, which is an external table",
                 STR_ARG(name));
        diag_hint(b->diag, "CREATE EXTERNAL TABLE ... AS SELECT writes new files.");
    } else if (inserts) {
        diag_set(b->diag, E_UNSUPPORTED, pos, "only T-SQL's INSERT can add rows to the view %.*s",
                 STR_ARG(name));
        diag_hint(b->diag, "Name its table.");
    } else {
        diag_set(b->diag, E_INVALID, pos, "%.*s is a view, not a table", STR_ARG(name));
    }
    return false;
}

bool bind_use(Binder *b, const Statement *s) {
    ObjectName name;
    if (!bind_existing(b, s->name, level_of(s), &name)) return number_missing(b, 911);
    if (!name.schema.len) name.schema = STR("dbo");
    b->environment->place = name;
    return true;
}

static bool name_taken(Binder *b, ObjectName name, Pos pos) {
    Str text = object_text(b->arena, name);
    return FAIL(b->diag, is_tsql(b) && !name.schema.len ? E_DATABASE_TAKEN : E_NAME_TAKEN, pos,
                "%.*s exists already", STR_ARG(text));
}

bool bind_new_name(Binder *b, const Statement *s, ObjectName *name, bool *wanted) {
    bool exists;
    const Definition *definition = NULL;
    if (!bind_object(b, s->name, level_of(s), name, &exists)) return number_missing(b, 2760);
    if (level_of(s) == LEVEL_TABLE && !exists)
        TRY(catalog_find_definition(b->transaction, *name, DEFINITION_VIEW, &definition, b->diag));
    if (is_tsql(b) && level_of(s) == LEVEL_SCHEMA)
        exists |= words_contain(b->language->view_schemas, name->schema, true);
    *wanted = !exists && !definition;
    if (*wanted || (exists && s->lenient)) return true;
    name_taken(b, *name, s->name.items[0].pos);
    diag_hint(b->diag, is_tsql(b) ? "Drop it first, or choose another name."
                                  : "Add IF NOT EXISTS to keep it, or DROP it first.");
    return false;
}

bool bind_create_namespace(Binder *b, const Statement *s) {
    ObjectName name;
    bool wanted;
    TRY(bind_new_name(b, s, &name, &wanted));
    return !wanted || catalog_create_namespace(b->transaction, name, b->diag);
}

static bool nothing_to_drop(Binder *b, const Statement *s) {
    if (b->diag->code != E_UNKNOWN_OBJECT) return false;
    if (s->lenient || !is_tsql(b)) return s->lenient;
    Diag cause = *b->diag;
    diag_set(b->diag, E_NOTHING_TO_DROP, cause.pos, "nothing to drop: %s", cause.message);
    diag_hint(b->diag, "%s", *cause.hint ? cause.hint : "DROP ... IF EXISTS allows that.");
    return false;
}

static bool check_is_table(Binder *b, const Statement *s) {
    static const char *const statements[DEFINITION_KINDS] = {
        [DEFINITION_VIEW] = "VIEW",
        [DEFINITION_PROCEDURE] = "PROCEDURE",
        [DEFINITION_FUNCTION] = "FUNCTION",
        [DEFINITION_TABLE_FUNCTION] = "FUNCTION",
        [DEFINITION_EXTERNAL_TABLE] = "EXTERNAL TABLE",
        [DEFINITION_TABLE_TYPE] = "TYPE",
        [DEFINITION_PACKAGE] = "PACKAGE",
    };
    const Definition *definition;
    TRY(bind_definition(b, s->name, &definition));
    if (!definition) return true;
    Str text = object_text(b->arena, definition->name);
    diag_set(b->diag, E_DROP_OTHER_KIND, s->name.items[0].pos, "DROP TABLE cannot drop %.*s",
             STR_ARG(text));
    diag_hint(b->diag, "Use DROP %s.", statements[definition->kind]);
    return false;
}

static bool check_schema_is_empty(Binder *b, ObjectName name, Pos pos) {
    Strs tables;
    Definitions definitions;
    TRY(catalog_list(b->transaction, name, &tables, b->diag) &&
        catalog_list_definitions(b->transaction, name, &definitions, b->diag));
    if (!tables.count && !definitions.count) return true;
    Str object = tables.count ? tables.items[0] : definitions.items[0]->name.table;
    diag_set(b->diag, E_SCHEMA_NOT_EMPTY, pos, "cannot drop the schema %.*s, which holds %.*s",
             STR_ARG(name.schema), STR_ARG(object));
    diag_hint(b->diag, "Drop its objects first, or move them with ALTER SCHEMA ... TRANSFER.");
    return false;
}

// U-SQL drops whatever they hold; T-SQL is more careful.
static bool check_namespace_drop(Binder *b, ObjectName name, Pos pos) {
    Str text = object_text(b->arena, name);
    if (name.schema.len ? str_is(name.schema, "dbo") : str_is(name.database, "master"))
        return FAIL(b->diag, E_INVALID, pos, "%.*s is built in, and cannot be dropped",
                    STR_ARG(text));
    if (!is_tsql(b)) return true;
    if (name.schema.len) return check_schema_is_empty(b, name, pos);
    if (!str_equal(name.database, b->environment->place.database)) return true;
    diag_set(b->diag, E_DATABASE_IN_USE, pos, "cannot drop the database %.*s, which is in use",
             STR_ARG(text));
    diag_hint(b->diag, "USE master first.");
    return false;
}

bool bind_drop(Binder *b, const Statement *s) {
    ObjectName name;
    ObjectLevel level = level_of(s);
    if ((level == LEVEL_TABLE && !check_is_table(b, s)) || !bind_existing(b, s->name, level, &name))
        return nothing_to_drop(b, s);
    if (level != LEVEL_TABLE) TRY(check_namespace_drop(b, name, s->pos));
    return drop_loads_in(b, name) && catalog_drop(b->transaction, name, b->diag);
}

// A table or a definition, on its way to another name.
typedef struct {
    const Table *table;
    const Definition *definition;
    ObjectName name;
} Moved;

static bool bind_moved(Binder *b, const Statement *s, Moved *out) {
    *out = (Moved){0};
    TRY(bind_definition(b, s->name, &out->definition));
    if (!out->definition) TRY(bind_table(b, s->name, &out->table));
    out->name = out->definition ? out->definition->name : out->table->name;
    return !str_starts_with(out->name.table, STR("#")) ||
           FAIL(b->diag, E_INVALID, s->name.items[0].pos,
                "a temporary table cannot be renamed or transferred");
}

Names written_name(Binder *b, ObjectName name, Pos pos) {
    Names written = {0};
    APPEND(b->arena, &written, (Name){name.database, pos});
    APPEND(b->arena, &written, (Name){name.schema, pos});
    if (name.table.len) APPEND(b->arena, &written, (Name){name.table, pos});
    return written;
}

static bool move_object(Binder *b, Moved moved, ObjectName to, Pos pos) {
    bool is_same_place = str_equal(moved.name.schema, to.schema);
    if (is_same_place && str_equal(moved.name.table, to.table)) return true;
    if (!is_same_place || !str_equal_fold(moved.name.table, to.table)) {
        Statement creation = {STATEMENT_CREATE_TABLE, .name = written_name(b, to, pos)};
        TRY(bind_new_name(b, &creation, &to, &(bool){false}));
    }
    if (moved.table) {
        Companions companions;
        TRY(find_companions(b, moved.table, &companions) &&
            catalog_rename_table(b->transaction, moved.table, to, b->diag));
        EACH (c, companions)
            TRY(move_object(b, (Moved){c->table, .name = c->table->name},
                            suffixed_name(b->arena, to, c->suffix), pos));
        return true;
    }
    Definition renamed = *moved.definition;
    renamed.name = to;
    return catalog_define(b->transaction, &renamed, moved.definition, b->diag);
}

bool bind_rename(Binder *b, const Statement *s) {
    Moved moved;
    TRY(bind_moved(b, s, &moved));
    if (!s->alias.text.len || str_starts_with(s->alias.text, STR("#")))
        return FAIL(b->diag, E_INVALID, s->alias.pos, "%.*s cannot be renamed to %s",
                    STR_ARG(moved.name.table), diag_show(s->alias.text).text);
    ObjectName to = {moved.name.database, moved.name.schema, s->alias.text};
    return move_object(b, moved, to, s->alias.pos);
}

bool bind_transfer(Binder *b, const Statement *s) {
    Moved moved;
    TRY(bind_moved(b, s, &moved));
    ObjectName to = {moved.name.database, s->alias.text, {0}};
    TRY(bind_existing(b, written_name(b, to, s->alias.pos), LEVEL_SCHEMA, &to));
    to.table = moved.name.table;
    return move_object(b, moved, to, s->name.items[0].pos);
}
