// OPENJSON. Its kernels take the text and a path and then, for each column of WITH, a path and
// whether the column is AS JSON.
#include "convert/format.h"
#include "tsql/functions/table.h"
#include "tsql/json_path.h"

enum { OWN_ARGUMENTS = 2, PLAIN_COLUMNS = 3 };

typedef struct {
    Call *call;
    Packer list;
    Builder buffer;
    LIST(JsonPath) columns;
} Opener;

static void add_value(Opener *o, JsonValue value) {
    if (!value.text.len || value.kind == JSON_KIND_NULL) {
        packer_add(&o->list, NULL_ITEM);
    } else {
        packer_add(&o->list, json_unquote(&o->buffer, value));
    }
}

static void add_members(Opener *o, JsonValue container) {
    JsonMembers members = json_members(container.text);
    JsonValue key, value;
    for (size_t index = 0; json_next(&members, &key, &value); index++) {
        if (container.kind == JSON_KIND_OBJECT) {
            add_value(o, key);
        } else {
            char digits[FORMAT_BYTES];
            packer_add(&o->list, (Str){digits, (size_t)(format_integer(digits, index) - digits)});
        }
        add_value(o, value);
        packer_add(&o->list, (Str){&"012345"[value.kind], 1});
    }
}

static bool add_columns(Opener *o, JsonValue row) {
    for (size_t i = 0; i < o->columns.count; i++) {
        const JsonPath *path = &o->columns.items[i];
        bool as_json = ARG(o->call, OWN_ARGUMENTS + 2 * i + 1, bool)[0];
        JsonValue value = path->steps.count ? (JsonValue){0} : row;
        if (path->steps.count && json_is_container(row))
            TRY(json_locate(&o->buffer, row.text, path, &value, o->call->diag));
        if (!value.text.len ||
            (value.kind != JSON_KIND_NULL && json_is_container(value) != as_json)) {
            if (path->strict)
                return json_not_found(path, as_json ? "object or array" : "scalar value",
                                      o->call->diag);
            value = (JsonValue){0};
        }
        add_value(o, value);
    }
    return true;
}

// With columns, an object is one row, and an array has one for each element.
static bool add_rows(Opener *o, JsonValue container) {
    if (container.kind == JSON_KIND_OBJECT) return add_columns(o, container);
    JsonMembers members = json_members(container.text);
    for (JsonValue key, value; json_next(&members, &key, &value);) TRY(add_columns(o, value));
    return true;
}

static bool open_kernel(Call *call) {
    Opener o = {call, packer_new(call->arena, call->result.type), .buffer.arena = call->arena};
    for (size_t i = OWN_ARGUMENTS; i < call->arg_count; i += 2) {
        TRY(json_parse_path(call->arena, call_text(call, i, 0), PUSH(call->arena, &o.columns),
                            call->diag));
    }
    JsonPath path = {0};
    EACH_ROW (row, call) {
        JsonValue found;
        if (!path.text.len || !str_equal(path.text, call_text(call, 1, row)))
            TRY(json_parse_path(call->arena, call_text(call, 1, row), &path, call->diag));
        TRY(json_locate(&o.buffer, call_text(call, 0, row), &path, &found, call->diag));
        if (!found.text.len || !json_is_container(found)) {
            if (path.strict) return json_not_found(&path, "object or array", call->diag);
        } else if (o.columns.count) {
            TRY(add_rows(&o, found));
        } else {
            add_members(&o, found);
        }
        TRY(call_take_pack(call, row, &o.list));
    }
    return true;
}

// Without a path of its own, a column is the member of its name.
static bool path_of(Typer *t, const ColumnDef *column, const Expr **out) {
    Builder path = {.arena = t->arena};
    if (column->field && column->field->value.type.kind != TYPE_STRING)
        return FAIL(t->diag, E_SYNTAX, column->field->pos,
                    "expected a JSON path, such as '$.name'");
    if (column->field) {
        builder_add(&path, column->field->value.text);
    } else {
        builder_add(&path, STR("$."));
        json_quote(&path, column->name.text, JSON_AS_SQL_SERVER);
    }
    *out = expr_string(t->arena, builder_str(&path), column->name.pos);
    return true;
}

static bool add_column(Typer *t, Generator *g, Str name, Type type, Pos pos) {
    const Expr *value = generator_cell(t->arena, g, g->values.count, NULLABLE(STRING));
    if (type.kind == TYPE_BINARY)
        return fail_unsupported(t->diag, pos, "binary columns in OPENJSON");
    TRY(tsql_assign(t, value, type_nullable(type, true), pos, &value));
    tsql_add_column(t, g, name, value);
    return true;
}

bool tsql_open_json(Typer *t, const Query *call, Exprs args, Generator *g) {
    static const Function open = {.name = "OPENJSON", .kernel = open_kernel};
    EACH (arg, args) TRY(tsql_to_text(t, *arg, arg));
    if (args.count < OWN_ARGUMENTS)
        APPEND(t->arena, &args, expr_string(t->arena, STR("$"), call->pos));
    g->width = call->columns.count ? call->columns.count : PLAIN_COLUMNS;
    EACH (column, call->columns) {
        TRY(path_of(t, column, PUSH(t->arena, &args)));
        APPEND(t->arena, &args, expr_bool(t->arena, column->as_json));
        if (column->as_json && (!tsql_is_unicode(column->type) || column->type.length))
            return FAIL_AS(13618, t->diag, E_BAD_ARGUMENT, column->name.pos,
                           "a column that is AS JSON must be nvarchar(max)");
        TRY(add_column(t, g, column->name.text, column->type, column->name.pos));
    }
    g->source = expr_call(t->arena, &open, string_list_type(), args, call->pos);
    if (call->columns.count) return true;
    Type key = tsql_string_type(true, MOST_BYTES / 2);
    key.collation = COLLATION_BINARY;
    return add_column(t, g, STR("key"), key, call->pos) &&
           add_column(t, g, STR("value"), TYPE(STRING), call->pos) &&
           add_column(t, g, STR("type"), TYPE(INT32), call->pos);
}
