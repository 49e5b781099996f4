// CREATE, ALTER and DROP of the objects that hold no rows.
#include "bind/external/external.h"
#include "bind/modules/body.h"

static const struct {
    const char *name;
    DefinitionKind kind;
} objects[] = {
    [OBJECT_VIEW] = {"view", DEFINITION_VIEW},
    [OBJECT_PROCEDURE] = {"procedure", DEFINITION_PROCEDURE},
    [OBJECT_FUNCTION] = {"function", DEFINITION_FUNCTION},
    [OBJECT_EXTERNAL_TABLE] = {"external table", DEFINITION_EXTERNAL_TABLE},
    [OBJECT_DATA_SOURCE] = {"data source", DEFINITION_DATA_SOURCE},
    [OBJECT_FILE_FORMAT] = {"file format", DEFINITION_FILE_FORMAT},
    [OBJECT_CREDENTIAL] = {"credential", DEFINITION_CREDENTIAL},
    [OBJECT_USER] = {"user", DEFINITION_PRINCIPAL},
    [OBJECT_ROLE] = {"role", DEFINITION_PRINCIPAL},
    [OBJECT_TYPE] = {"table type", DEFINITION_TABLE_TYPE},
    [OBJECT_PACKAGE] = {"package", DEFINITION_PACKAGE},
};

const char *object_word(ObjectKind object) { return objects[object].name; }
DefinitionKind object_definition_kind(ObjectKind object) { return objects[object].kind; }

static bool is_a(const Definition *definition, ObjectKind object) {
    return definition->kind == objects[object].kind ||
           (object == OBJECT_FUNCTION && definition->kind == DEFINITION_TABLE_FUNCTION);
}

ObjectKind definition_object(const Definition *definition) {
    ObjectKind object = 0;
    while (object + 1 < COUNT_OF(objects) && !is_a(definition, object)) object++;
    return object;
}

// A view or function must bind when it is made. A procedure's names wait until it runs.
static bool check_body(Binder *b, const Module *module) {
    const Statement *s = module->statement;
    Exprs nulls = {0};
    EACH (parameter, s->parameters)
        APPEND(b->arena, &nulls, expr_constant(b->arena, value_null(parameter->type), s->pos));
    if (s->query) return bind_module_query(b, module, nulls, s->pos, &(Rel *){0});
    return s->object == OBJECT_PROCEDURE ||
           bind_function_body(b, module, s->pos, &(const Function *){0});
}

static bool check_replaceable(Binder *b, const Statement *s, const Definition *made,
                              const Definition *old, bool is_table) {
    Name name = s->name.items[s->name.count - 1];
    if (!old && !is_table) {
        return s->mode != CREATE_ALTER ||
               FAIL(b->diag, E_UNKNOWN_OBJECT, name.pos, "no %s named '%.*s'",
                    objects[s->object].name, STR_ARG(name.text));
    }
    if (s->mode == CREATE_NEW) {
        diag_set(b->diag, E_NAME_TAKEN, name.pos, "an object named '%.*s' exists already",
                 STR_ARG(name.text));
        diag_hint(b->diag, "Write CREATE OR ALTER, or DROP it first.");
        return false;
    }
    return (old && old->kind == made->kind) ||
           FAIL(b->diag, E_OTHER_KIND, name.pos,
                "cannot alter '%.*s', which is another kind of object", STR_ARG(name.text));
}

bool bind_create_module(Binder *b, const Statement *s) {
    bool is_table_function = s->object == OBJECT_FUNCTION && s->query, is_table;
    Definition made = {
        .kind = is_table_function ? DEFINITION_TABLE_FUNCTION : objects[s->object].kind,
        .text = s->text};
    const Definition *old;
    TRY(bind_object(b, s->name, LEVEL_TABLE, &made.name, &is_table) &&
        catalog_find_definition(b->transaction, made.name, made.kind, &old, b->diag) &&
        check_replaceable(b, s, &made, old, is_table));
    if (str_is(made.name.database, TEMP_DATABASE))
        return fail_unsupported(b->diag, s->pos, "temporary procedures, views and functions");
    if (old) made.name = old->name;
    // Defined first, so that a body which uses itself is found out.
    return catalog_define(b->transaction, &made, old, b->diag) &&
           check_body(b, &(Module){.name = made.name, .statement = s});
}

static bool name_in_database(Binder *b, Name name, ObjectName *out) {
    Name database = {b->environment->place.database, name.pos};
    TRY(bind_existing(b, (Names){&database, 1, 1}, LEVEL_DATABASE, out));
    out->table = name.text;
    return true;
}

bool bind_create_principal(Binder *b, const Statement *s) {
    Definition made = {.kind = DEFINITION_PRINCIPAL};
    APPEND(b->arena, &made.properties,
           (Property){STR("TYPE"), s->object == OBJECT_ROLE ? STR("R") : STR("S")});
    return name_in_database(b, s->name.items[0], &made.name) &&
           catalog_define(b->transaction, &made, NULL, b->diag);
}

static bool find_dropped(Binder *b, const Statement *s, const Definition **out, bool *is_table) {
    DefinitionKind kind = objects[s->object].kind;
    ObjectName name;
    *out = NULL;
    *is_table = false;
    bool named = kind < DEFINITION_DATA_SOURCE
                     ? bind_object(b, s->name, LEVEL_TABLE, &name, is_table)
                     : name_in_database(b, s->name.items[0], &name);
    *is_table &= named;
    return named ? find_definition(b, name, kind, out) : b->diag->code == E_UNKNOWN_OBJECT;
}

bool bind_drop_object(Binder *b, const Statement *s) {
    Name name = s->name.items[s->name.count - 1];
    const char *what = objects[s->object].name;
    const Definition *definition;
    bool is_table;
    TRY(find_dropped(b, s, &definition, &is_table));
    if (!definition && !is_table)
        return s->lenient ||
               FAIL(b->diag, E_NOTHING_TO_DROP, name.pos,
                    "cannot drop the %s '%.*s': there is none", what, STR_ARG(name.text));
    if (!definition || !is_a(definition, s->object))
        return FAIL(b->diag, E_DROP_OTHER_KIND, name.pos, "cannot drop '%.*s': it is no %s",
                    STR_ARG(name.text), what);
    return check_external_unused(b, definition, name.pos) &&
           catalog_drop_definition(b->transaction, definition, b->diag);
}

bool bind_ignored(Binder *b, const Statement *s) {
    const Definition *definition;
    ObjectName name;
    return !s->name.count || (bind_definition(b, s->name, &definition) &&
                              (definition || bind_existing(b, s->name, LEVEL_TABLE, &name)));
}

bool bind_procedure(Arena *arena, Environment *environment, Names name, Module *out, Diag *diag) {
    Binder *b = binder_open(arena, environment, NEW(arena, Job), diag);
    Name last = name.items[name.count - 1];
    const Definition *definition;
    if (!bind_definition(b, name, &definition) && diag->code != E_UNKNOWN_OBJECT) return false;
    if (definition && definition->kind == DEFINITION_PROCEDURE)
        return module_parse(arena, definition, out, diag);
    return FAIL(diag, E_UNKNOWN_PROCEDURE, last.pos, "no procedure named '%.*s'",
                STR_ARG(last.text));
}
