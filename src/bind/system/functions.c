// Functions about the catalog. Each looks its arguments up in the rows of a query, which runs once.
#include <stdlib.h>

#include "bind/system/internal.h"
#include "expr/compute.h"
#include "expr/wire.h"

typedef struct {
    const char *names;
    // A letter for each parameter: i an id, s a name, o an object's name, p a property's name.
    const char *parameters;
    const char *query;      // The arguments, then the result.
    const char *otherwise;  // The query for a call with no argument.
} CatalogFunction;

#define OBJECT_PROPERTIES                                                                          \
    "SELECT object_id, p.name, p.value FROM sys.tarn_objects o CROSS APPLY (VALUES"                \
    " ('IsTable', IIF(type = 'U', 1, 0)), ('IsUserTable', IIF(type = 'U', 1, 0)),"                 \
    " ('IsView', IIF(type = 'V', 1, 0)), ('IsProcedure', IIF(type = 'P', 1, 0)),"                  \
    " ('IsScalarFunction', IIF(type = 'FN', 1, 0)), ('IsInlineFunction', IIF(type = 'IF', 1, 0))," \
    " ('IsTableFunction', 0), ('IsSystemTable', 0), ('IsMSShipped', 0), ('IsEncrypted', 0),"       \
    " ('OwnerId', 1), ('SchemaId', schema_id), ('TableHasIdentity', 0 + has_identity),"            \
    " ('TableHasClustIndex', IIF(storage = 'HEAP', 0, 1))) p (name, value)"

static const CatalogFunction functions[] = {
    {"OBJECT_NAME", "i", "SELECT object_id, name FROM sys.tarn_objects", NULL},
    {"OBJECT_SCHEMA_NAME", "i", "SELECT object_id, schema_name FROM sys.tarn_objects", NULL},
    {"OBJECT_DEFINITION", "i", "SELECT object_id, definition FROM sys.tarn_objects", NULL},
    {"OBJECTPROPERTY OBJECTPROPERTYEX", "ip", OBJECT_PROPERTIES, NULL},
    {"SCHEMA_ID", "s", "SELECT name, schema_id FROM sys.schemas", "SELECT 1 AS id"},
    {"SCHEMA_NAME", "i", "SELECT schema_id, name FROM sys.schemas",
     "SELECT CAST('dbo' AS sysname) AS name"},
    {"DB_ID", "s", "SELECT name, database_id FROM sys.tarn_databases",
     "SELECT database_id FROM sys.tarn_databases WHERE is_current = 1"},
    {"DB_NAME", "i", "SELECT database_id, name FROM sys.tarn_databases",
     "SELECT name FROM sys.tarn_databases WHERE is_current = 1"},
    {"DATABASEPROPERTYEX", "sp",
     "SELECT d.name, p.name AS property, p.value FROM sys.databases d CROSS APPLY (VALUES "
     "('Collation', collation_name),"
     " ('Status', 'ONLINE'), ('Updateability', 'READ_WRITE'), ('UserAccess', 'MULTI_USER'), "
     "('LCID', '1033'), ('ComparisonStyle', '196609'), ('SQLSortOrder', '52'), "
     "('IsAutoCreateStatistics', '0'), ('IsResultSetCachingOn', '0'), ('Edition', "
     "'DataWarehouse'), "
     "('ServiceObjective', '" SERVICE_OBJECTIVE "')) p "
     "(name, value)",
     NULL},
    {"HAS_DBACCESS", "s", "SELECT name, 1 AS has_access FROM sys.tarn_databases", NULL},
    // For an object. `bind_permission` takes the call's own arguments.
    {"HAS_PERMS_BY_NAME", "o", "SELECT object_id, 1 AS has_access FROM sys.tarn_objects", NULL},
    {"USER_ID DATABASE_PRINCIPAL_ID", "s", "SELECT name, principal_id FROM sys.database_principals",
     "SELECT 1 AS id"},
    {"USER_NAME", "i", "SELECT principal_id, name FROM sys.database_principals",
     "SELECT CAST('dbo' AS sysname) AS name"},
    {"IS_MEMBER IS_ROLEMEMBER", "s",
     "SELECT name, IIF(name IN ('db_owner', 'public'), 1, 0) AS is_member FROM "
     "sys.database_principals",
     NULL},
    {"IS_SRVROLEMEMBER", "s",
     "SELECT * FROM (VALUES ('sysadmin', 1), ('public', 1)) r (name, is_member)", NULL},
    {"TYPEPROPERTY", "sp",
     "SELECT t.name, p.name AS property, p.value FROM sys.types t CROSS APPLY (VALUES "
     "('AllowsNull', 0 + is_nullable), ('Precision', IIF(precision > 0, precision, max_length / "
     "IIF(system_type_id > 200, 2, 1))), ('Scale', IIF(precision > 0, scale, NULL))) p (name, "
     "value)",
     NULL},
    {"TYPE_ID", "s", "SELECT name, user_type_id FROM sys.types", NULL},
    {"TYPE_NAME", "i", "SELECT user_type_id, name FROM sys.types", NULL},
    {"COL_NAME", "ii", "SELECT object_id, column_id, name FROM sys.tarn_columns", NULL},
    {"COL_LENGTH", "os", "SELECT object_id, name, max_length FROM sys.columns", NULL},
    {"COLUMNPROPERTY", "isp",
     "SELECT object_id, c.name, p.name AS property, p.value FROM sys.tarn_columns c CROSS APPLY "
     "(VALUES ('ColumnId', column_id),"
     " ('AllowsNull', 0 + is_nullable), ('IsIdentity', IIF(step IS NULL, 0, 1)), ('IsComputed', "
     "0), ('Scale', scale),"
     " ('Precision', ISNULL(characters, precision)), ('CharMaxLen', characters)) p (name, value)",
     NULL},
    {"INDEXPROPERTY", "isp",
     "SELECT object_id, i.name, p.name AS property, p.value FROM sys.indexes i CROSS APPLY (VALUES "
     "('IndexID', index_id),"
     " ('IsClustered', IIF(index_id = 1, 1, 0)), ('IsColumnstore', IIF(type = 5, 1, 0)), "
     "('IsUnique', 0 + is_unique),"
     " ('IsDisabled', 0), ('IsHypothetical', 0), ('IsStatistics', 0), ('IsAutoStatistics', 0)) p "
     "(name, value)",
     NULL},
    {"STATS_DATE", "ii", "SELECT DISTINCT object_id, index_id, updated FROM sys.tarn_index_columns",
     NULL},
    {"IDENT_SEED", "o", "SELECT object_id, seed_value FROM sys.identity_columns", NULL},
    {"IDENT_INCR", "o", "SELECT object_id, increment_value FROM sys.identity_columns", NULL},
};

static const CatalogFunction *find_function(Str name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (words_contain(functions[i].names, name, true)) return &functions[i];
    }
    return NULL;
}

bool is_catalog_function(Str name) {
    return str_equal_fold(name, STR("OBJECT_ID")) || find_function(name);
}

typedef struct Lookup {
    Function function;  // First, so that its kernel can find the rest.
    const char *query;
    Str database;
    Tuples rows;  // By their first value.
    Type result;
    struct Lookup *earlier;
} Lookup;

static bool key_matches(const Value *key, Value given) {
    return !key->null && (given.type.kind == TYPE_STRING ? str_equal_fold(key->text, given.text)
                                                         : key->integer == given.integer);
}

static const Value *look_up(const Call *call, size_t row) {
    Tuples rows = ((const Lookup *)call->function)->rows;
    Value first = vector_get(&call->args[0], row);
    bool by_id = first.type.kind != TYPE_STRING;
    size_t low = 0;
    for (size_t high = rows.count; by_id && low < high;) {
        size_t middle = (low + high) / 2;
        if (rows.items[middle].items[0].integer < first.integer)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < rows.count; low++) {
        const Value *values = rows.items[low].items;
        size_t matched = 0;
        while (matched < call->arg_count &&
               key_matches(&values[matched], vector_get(&call->args[matched], row)))
            matched++;
        if (matched == call->arg_count) return &values[matched];
        if (by_id && !matched) break;
    }
    return NULL;
}

static bool look_up_rows(Call *call) {
    EACH_ROW (row, call) {
        const Value *found = look_up(call, row);
        call_set_value(call, row, found ? *found : value_null(call->result.type));
    }
    return true;
}

static void wire_lookup(Wire *w, void *object) {
    Lookup *l = object;
    WIRE_STRUCT(Lookup, WIRE_AS(w, l->function, wire_function_members), WIRE_OMIT(l->query),
                WIRE_OMIT(l->database), WIRE_LIST(w, l->rows, wire_values),
                WIRE_AS(w, l->result, wire_type), WIRE_OMIT(l->earlier));
}
static const Portable portable_lookup = {sizeof(Lookup), wire_lookup};

static int by_first_value(const void *a, const void *b) {
    return value_compare(((const Values *)a)->items, ((const Values *)b)->items);
}

static bool convert_argument(Binder *b, const CatalogFunction *function, char parameter, Pos pos,
                             const Expr **e) {
    TRY(bind_assign(b, *e, parameter == 'i' ? NULLABLE(INT32) : NULLABLE(STRING), pos, e));
    if (parameter == 'o') return bind_object_id(b, EXPRS(b->arena, *e), pos, e);
    if (parameter != 'p' || !expr_is_foldable(*e)) return true;
    Value name;
    TRY(evaluate(b, *e, &name));
    return name.null ||
           strcasestr(function->query, str_format(b->arena, "('%.*s',", STR_ARG(name.text)).ptr) ||
           fail_unsupported(b->diag, pos,
                            str_format(b->arena, "the property %s", diag_show(name.text).text).ptr);
}

// Once in a statement, which also makes equal calls equal expressions.
static bool fetch_lookup(Binder *b, const char *query, Name name, Lookup **out) {
    Str database = b->environment->place.database;
    for (*out = b->lookups; *out; *out = (*out)->earlier) {
        if ((*out)->query == query && str_equal((*out)->database, database)) return true;
    }
    Lookup made = {.function = {.name = str_to_c(b->arena, name.text),
                                .kernel = look_up_rows,
                                .safe = true,
                                .portable = &portable_lookup},
                   .query = query,
                   .database = database};
    Rel *rel;
    TRY(bind_query_text(b, database, str_from(query), name.pos, &rel));
    made.result = type_nullable(rel->fields.items[rel->fields.count - 1].type, true);
    TRY(fetch_rows(b, rel, &made.rows));
    if (made.rows.count) qsort(made.rows.items, made.rows.count, sizeof(Values), by_first_value);
    made.earlier = b->lookups;
    *out = b->lookups = CLONE(b->arena, made);
    return true;
}

static bool check_current_database(Binder *b, const Expr *given, Name name) {
    Lookup *current;
    Value id = value_null(TYPE(INT32));
    TRY(fetch_lookup(b, find_function(STR("DB_ID"))->otherwise, name, &current));
    if (expr_is_foldable(given))
        TRY(bind_assign(b, given, NULLABLE(INT32), name.pos, &given) && evaluate(b, given, &id));
    return (current->rows.count && !value_compare(&id, current->rows.items[0].items)) ||
           fail_unsupported(b->diag, name.pos, "the name of an object in another database");
}

static bool bind_lookup(Binder *b, const CatalogFunction *function, Name name, Exprs arguments,
                        const Expr **out) {
    Lookup *lookup;
    if (!arguments.count && function->otherwise) {
        TRY(fetch_lookup(b, function->otherwise, name, &lookup));
        *out = expr_constant(
            b->arena,
            lookup->rows.count ? lookup->rows.items[0].items[0] : value_null(lookup->result),
            name.pos);
        return true;
    }
    if (arguments.count == 2 && words_contain("OBJECT_NAME OBJECT_SCHEMA_NAME", name.text, true))
        TRY(check_current_database(b, arguments.items[--arguments.count], name));
    if (arguments.count != strlen(function->parameters))
        return FAIL(b->diag, E_ARGUMENT_COUNT, name.pos, "%.*s takes %zu arguments, not %zu",
                    STR_ARG(name.text), strlen(function->parameters), arguments.count);
    for (size_t i = 0; i < arguments.count; i++)
        TRY(convert_argument(b, function, function->parameters[i], name.pos, &arguments.items[i]));
    TRY(fetch_lookup(b, function->query, name, &lookup));
    *out = expr_call(b->arena, &lookup->function, lookup->result, arguments, name.pos);
    return true;
}

static bool constant_text(Binder *b, const Expr *given, Name function, Str *out) {
    Value text;
    if (!expr_is_foldable(given))
        return fail_unsupported(b->diag, given->pos, "a class or a permission that is no constant");
    TRY(bind_assign(b, given, NULLABLE(STRING), function.pos, &given) && evaluate(b, given, &text));
    *out = text.null ? STR("") : text.text;
    return true;
}

// HAS_PERMS_BY_NAME(securable, class, permission [, part, its class]). A login has the same rights
// to all that exists.
static bool bind_permission(Binder *b, Name name, Exprs arguments, const Expr **out) {
    static const char *const checks[][2] = {{"OBJECT", "HAS_PERMS_BY_NAME"},
                                            {"DATABASE", "HAS_DBACCESS"}};
    if (arguments.count < 3 || arguments.count > 5)
        return FAIL(b->diag, E_ARGUMENT_COUNT, name.pos,
                    "HAS_PERMS_BY_NAME takes 3 to 5 arguments, not %zu", arguments.count);
    Str class, permission;
    TRY(constant_text(b, arguments.items[1], name, &class) &&
        constant_text(b, arguments.items[2], name, &permission));
    bool granted = login_may(&b->environment->session->self->login, permission);
    const Expr *securable = arguments.items[0];
    bool is_named = securable->kind != EXPR_CONSTANT || !securable->value.null;
    for (size_t i = 0; granted && is_named && i < COUNT_OF(checks); i++) {
        if (str_equal_fold(class, str_from(checks[i][0])))
            return bind_lookup(b, find_function(str_from(checks[i][1])), name,
                               EXPRS(b->arena, securable), out);
    }
    *out = expr_constant(b->arena, value_integer(NULLABLE(INT32), granted), name.pos);
    return true;
}

bool bind_catalog_function(Binder *b, const Node *call, const Expr **out) {
    Name name = call->operands.items[0]->name;
    *out = NULL;
    if (!is_catalog_function(name.text)) return true;
    Exprs arguments;
    TRY(bind_call_arguments(b, call, &arguments));
    if (str_equal_fold(name.text, STR("HAS_PERMS_BY_NAME")))
        return bind_permission(b, name, arguments, out);
    const CatalogFunction *function = find_function(name.text);
    if (function) return bind_lookup(b, function, name, arguments, out);
    if (arguments.count < 1 || arguments.count > 2)
        return FAIL(b->diag, E_ARGUMENT_COUNT, name.pos,
                    "OBJECT_ID takes 1 or 2 arguments, not %zu", arguments.count);
    EACH (argument, arguments) TRY(bind_assign(b, *argument, NULLABLE(STRING), name.pos, argument));
    return bind_object_id(b, arguments, name.pos, out);
}
