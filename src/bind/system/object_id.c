// OBJECT_ID: finds an object by the text of its name.
#include "bind/system/internal.h"
#include "catalog/wire.h"
#include "expr/wire.h"
#include "tsql/parse/parser.h"

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    ObjectName place;
    Str home_schema;
    CatalogEntries entries;
} Finder;

// False if the text is no name. An omitted schema is left empty.
static bool parse_object_name(Arena *arena, Str text, Str database, ObjectName *out) {
    Names parts = {0};
    TRY(tsql_parse_name(arena, CLONE(arena, (Script){.text = text}), &parts, NEW(arena, Diag)) &&
        parts.count <= 3);
    const Name *last = &parts.items[parts.count - 1];
    *out = (ObjectName){parts.count > 2 && last[-2].text.len ? last[-2].text : database,
                        parts.count > 1 ? last[-1].text : STR(""), last->text};
    return true;
}

static const CatalogEntry *find_entry(const Finder *finder, ObjectName name) {
    const CatalogEntry *found = NULL;
    EACH (entry, finder->entries) {
        if (!str_equal_fold(entry->name.table, name.table) ||
            !str_equal_fold(entry->name.database, name.database))
            continue;
        if (str_equal_fold(entry->name.schema, name.schema.len ? name.schema : finder->home_schema))
            return entry;
        if (!name.schema.len && str_is(entry->name.schema, "dbo")) found = entry;
    }
    return found;
}

// An external table is both a user table and an ET.
static bool has_type(const CatalogEntry *entry, Str type) {
    while (type.len && type.ptr[type.len - 1] == ' ') type.len--;
    return str_equal_fold(type, str_from(entry->type)) ||
           (str_equal_fold(type, STR("ET")) && entry->definition && *entry->type == 'U');
}

static bool find_ids(Call *call) {
    const Finder *finder = (const Finder *)call->function;
    Arena *scratch = arena_open(call->arena);
    EACH_ROW (row, call) {
        ObjectName name;
        const CatalogEntry *entry =
            parse_object_name(scratch, call_text(call, 0, row), finder->place.database, &name)
                ? find_entry(finder, name)
                : NULL;
        if (entry && (call->arg_count == 1 || has_type(entry, call_text(call, 1, row)))) {
            RESULT(call, int32_t)[row] = entry->stamp.id;
        } else {
            vector_set_null(&call->result, row);
        }
        arena_reset(scratch);
    }
    return true;
}

// Of a definition, which may hold a secret, the kernel asks only whether there is one.
static void wire_has_definition(Wire *w, const Definition **definition) {
    bool has = *definition;
    wire_bool(w, &has);
    WIRE_LOCAL(w, *definition, has ? NEW(wire_arena(w), Definition) : NULL);
}

static void wire_entry(Wire *w, CatalogEntry *e) {
    WIRE_STRUCT(CatalogEntry, WIRE_AS(w, e->name, wire_object_name), WIRE_NUMBER(w, e->schema_id),
                WIRE_AS(w, e->type, wire_c_text), WIRE_AS(w, e->stamp, wire_stamp),
                WIRE_OMIT(e->table), WIRE_AS(w, e->definition, wire_has_definition));
}

static void wire_finder(Wire *w, void *object) {
    Finder *f = object;
    WIRE_STRUCT(Finder, WIRE_AS(w, f->function, wire_function_members),
                WIRE_AS(w, f->place, wire_object_name), WIRE_STR(w, f->home_schema),
                WIRE_LIST(w, f->entries, wire_entry));
}
static const Portable portable_finder = {sizeof(Finder), wire_finder};

// Finding a constraint opens every table of the schema, so it takes a type that asks for one.
static bool add_constraints(Binder *b, Exprs arguments, ObjectName name, CatalogEntries *out) {
    Value type = value_null(TYPE(STRING));
    if (arguments.count == 2 && expr_is_foldable(arguments.items[1]))
        TRY(evaluate(b, arguments.items[1], &type));
    if (type.null || !words_contain("D PK UQ", type.text, true)) return true;
    CatalogEntries owners = {0};
    TRY(list_objects(b, (ObjectName){name.database, name.schema, {0}}, &owners));
    EACH (owner, owners) {
        Constraints constraints =
            owner->table ? list_constraints(b->arena, owner->table) : (Constraints){0};
        EACH (c, constraints) {
            APPEND(b->arena, out,
                   (CatalogEntry){.name = {owner->name.database, owner->name.schema, c->name},
                                  .type = c->type,
                                  .stamp.id = c->id});
        }
    }
    return true;
}

// A constant name opens one object. Otherwise any may be asked for.
bool bind_object_id(Binder *b, Exprs arguments, Pos pos, const Expr **out) {
    Finder *finder = CLONE(
        b->arena,
        (Finder){
            {.name = "OBJECT_ID", .kernel = find_ids, .safe = true, .portable = &portable_finder},
            b->environment->place,
            b->environment->home_schema,
            {0}});
    *out = expr_call(b->arena, &finder->function, NULLABLE(INT32), arguments, pos);
    if (!expr_is_foldable(arguments.items[0])) {
        return list_objects(b, (ObjectName){0}, &finder->entries) &&
               add_constraints(b, arguments, (ObjectName){0}, &finder->entries) &&
               list_objects(b, (ObjectName){.database = STR(TEMP_DATABASE)}, &finder->entries);
    }
    Value text;
    ObjectName name;
    TRY(evaluate(b, arguments.items[0], &text));
    return text.null || !parse_object_name(b->arena, text.text, finder->place.database, &name) ||
           (list_objects(b, name, &finder->entries) &&
            add_constraints(b, arguments, name, &finder->entries));
}
