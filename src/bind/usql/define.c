// Makes and finds U-SQL's code objects. Each is kept as its text, and only its uses bind it.
#include "bind/usql/internal.h"

#define LANGUAGE_KEY "LANGUAGE"
#define USING_KEY "USING "  // And the alias, if there is one.

bool is_usql_definition(const Definition *definition) {
    return str_is(definition_property(definition, LANGUAGE_KEY), "U-SQL");
}

static bool is_variable(Names name) {
    return name.count == 1 && str_starts_with(name.items[0].text, STR("@"));
}

static bool changes_nothing(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_DECLARE:
    case STATEMENT_ASSIGN:
    case STATEMENT_ASSIGN_MANY:
    case STATEMENT_SET_OPTION:
    case STATEMENT_USING:
    case STATEMENT_USE_DATABASE:
    case STATEMENT_USE_SCHEMA:
    case STATEMENT_IF:
    case STATEMENT_IMPORT:
    case STATEMENT_RAISE:
    case STATEMENT_RETURN:
    case STATEMENT_DEPLOY:
    case STATEMENT_IGNORED:
    case STATEMENT_REFUSED: return true;
    default: return s->kind == STATEMENT_DEFINE && is_variable(s->name);
    }
}

static bool check_no_effects(Binder *b, ObjectKind object, Statements body) {
    EACH (s, body) {
        EACH (branch, s->branches) TRY(check_no_effects(b, object, branch->body));
        if (changes_nothing(s)) continue;
        diag_set(b->diag, E_SIDE_EFFECT, s->pos,
                 "a %s cannot output, insert, change the catalog or call a procedure",
                 object_word(object));
        diag_hint(b->diag, "A procedure can.");
        return false;
    }
    return true;
}

static bool check_named_once(Binder *b, Parameters parameters) {
    EACH (parameter, parameters) {
        for (const Parameter *earlier = parameters.items; earlier < parameter; earlier++) {
            if (str_equal(earlier->name.text, parameter->name.text))
                return FAIL(b->diag, E_NAME_TAKEN, parameter->name.pos, "%.*s is listed twice",
                            STR_ARG(parameter->name.text));
        }
    }
    return true;
}

static bool check_definition(Binder *b, const Statement *s) {
    ColumnDefs columns;
    Fields fields = {0};
    TRY(bind_column_types(b, s->columns, &columns));
    EACH (column, columns) APPEND(b->arena, &fields, (Field){.name = column->name.text});
    return check_distinct_names(b, fields, s->pos) && check_named_once(b, s->parameters) &&
           check_named_once(b, s->returns) &&
           (s->object == OBJECT_PROCEDURE || check_no_effects(b, s->object, s->body));
}

// Its text is indented as it was, so that an error in it has the script's own line and column.
static bool declare_code(Binder *b, const Statement *s) {
    TRY(check_name_is_free(b, s->name.items[0]));
    Location at = pos_locate(s->pos);
    Code code = {
        .object = s->object,
        .name = s->name.items[0].text,
        .source = {at.file, str_format(b->arena, "%*s%.*s;", at.column - 1, "", STR_ARG(s->text))},
        .home = b->environment->place,
        .earlier = b->declared};
    APPEND(b->arena, &code.source.origins, (Origin){0, at.file, at.line});
    EACH (using, b->typer.usings) APPEND(b->arena, &code.usings, *using);
    b->declared = CLONE(b->arena, code);
    return true;
}

static DefinitionKind stored_kind(ObjectKind object) {
    return object == OBJECT_FUNCTION ? DEFINITION_TABLE_FUNCTION : object_definition_kind(object);
}

static bool store_code(Binder *b, const Statement *s) {
    Definition made = {.kind = stored_kind(s->object),
                       .text = str_format(b->arena, "%.*s;", STR_ARG(s->text))};
    const Definition *old;
    bool is_table;
    TRY(bind_object(b, s->name, LEVEL_TABLE, &made.name, &is_table) &&
        catalog_find_definition(b->transaction, made.name, made.kind, &old, b->diag));
    bool is_same = old && old->kind == made.kind && str_equal(old->name.table, made.name.table);
    if (is_same && s->lenient) return true;
    if (old || is_table) {
        Str taken = object_text(b->arena, old ? old->name : made.name);
        diag_set(b->diag, E_NAME_TAKEN, s->name.items[0].pos, "%.*s exists already",
                 STR_ARG(taken));
        diag_hint(b->diag, is_same ? "Add IF NOT EXISTS to keep it, or DROP it first."
                                   : "The names of all objects in a schema must differ, and in "
                                     "more than case.");
        return false;
    }
    APPEND(b->arena, &made.properties, (Property){STR(LANGUAGE_KEY), STR("U-SQL")});
    EACH (using, b->typer.usings) {
        Str key = str_format(b->arena, USING_KEY "%.*s", STR_ARG(using->alias));
        APPEND(b->arena, &made.properties, (Property){key, using->name});
    }
    return catalog_define(b->transaction, &made, NULL, b->diag);
}

bool bind_define(Binder *b, const Statement *s) {
    return check_definition(b, s) && (is_variable(s->name) ? declare_code : store_code)(b, s);
}

const Code *stored_code(Arena *arena, const Definition *definition) {
    Str name = object_text(arena, definition->name);
    Code code = {.object = definition_object(definition),
                 .name = name,
                 .source = {name, definition->text},
                 .home = {definition->name.database, definition->name.schema, {0}}};
    EACH (property, definition->properties) {
        if (!str_starts_with(property->key, STR(USING_KEY))) continue;
        Str alias = str_slice(property->key, strlen(USING_KEY), property->key.len);
        APPEND(arena, &code.usings, (Using){alias, property->value});
    }
    return CLONE(arena, code);
}

const Code *find_declared(const Binder *b, Str name) {
    const Code *code = b->declared;
    while (code && !str_equal(code->name, name)) code = code->earlier;
    return code;
}

static bool no_stored_code(Binder *b, Names written, ObjectKind object) {
    ObjectName name;
    Definitions siblings;
    TRY(bind_object(b, written, LEVEL_TABLE, &name, &(bool){0}));
    Nearest nearest = {.wanted = name.table};
    name.table = (Str){0};
    TRY(catalog_list_definitions(b->transaction, name, &siblings, b->diag));
    EACH (sibling, siblings) {
        if ((*sibling)->kind == stored_kind(object))
            nearest_offer(&nearest, (*sibling)->name.table);
    }
    Str place = object_text(b->arena, name);
    diag_set(b->diag, E_UNKNOWN_OBJECT, written.items[written.count - 1].pos,
             "no %s named '%.*s' in %.*s", object_word(object), STR_ARG(nearest.wanted),
             STR_ARG(place));
    diag_suggest(b->diag, &nearest);
    return false;
}

bool find_code(Binder *b, Names name, ObjectKind object, const Code **out) {
    Name last = name.items[name.count - 1];
    if (is_variable(name)) {
        *out = find_declared(b, last.text);
        if (!*out)
            return FAIL(b->diag, E_UNKNOWN_VARIABLE, last.pos, "no %s is declared as %.*s",
                        object_word(object), STR_ARG(last.text));
    } else {
        const Definition *definition;
        TRY(bind_definition(b, name, &definition));
        if (!definition) return no_stored_code(b, name, object);
        if (!is_usql_definition(definition))
            return refuse_other_language(b->diag, definition, last.pos);
        *out = stored_code(b->arena, definition);
    }
    return (*out)->object == object ||
           FAIL(b->diag, E_TYPE_MISMATCH, last.pos, "%.*s is a %s, not a %s", STR_ARG((*out)->name),
                object_word((*out)->object), object_word(object));
}
