// Functions of JSON text.
#include "convert/unicode.h"
#include "tsql/builtin.h"
#include "tsql/json_path.h"

enum { MOST_VALUE_LENGTH = MOST_BYTES / 2 };

static bool is_json_kernel(Call *call) {
    EACH_ROW (row, call) RESULT(call, int32_t)[row] = json_is_document(call_text(call, 0, row));
    return true;
}

// The path is the second argument. It is read again only when it changes.
static bool read_path(Call *call, size_t row, JsonPath *path) {
    Str text = call->arg_count > 1 ? call_text(call, 1, row) : STR("$");
    return (path->text.ptr && str_equal(text, path->text)) ||
           json_parse_path(call->arena, text, path, call->diag);
}

enum { SCALAR, CONTAINER };

static bool extract_kernel(Call *call) {
    bool containers = call->function->variant == CONTAINER;
    Builder buffer = {.arena = call->arena};
    JsonPath path = {0};
    EACH_ROW (row, call) {
        JsonValue value;
        TRY(read_path(call, row, &path) &&
            json_locate(&buffer, call_text(call, 0, row), &path, &value, call->diag));
        Str text = json_unquote(&buffer, value);
        bool fits =
            containers || text.len <= MOST_VALUE_LENGTH || utf16_length(text) <= MOST_VALUE_LENGTH;
        if (value.kind != JSON_KIND_NULL && json_is_container(value) == containers && fits) {
            call_set_text(call, row, text);
        } else if (path.strict && (value.kind != JSON_KIND_NULL || containers)) {
            return json_not_found(
                &path, containers ? "an object or array" : "a scalar of up to 4000 characters",
                call->diag);
        } else {
            vector_set_null(&call->result, row);
        }
    }
    return true;
}

static bool exists_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    JsonPath path = {0};
    EACH_ROW (row, call) {
        JsonValue value;
        TRY(read_path(call, row, &path));
        RESULT(call, int32_t)
        [row] = json_locate(&buffer, call_text(call, 0, row), &path, &value, call->diag) &&
                value.text.len;
    }
    return true;
}

// A change to a text: `old`, which lies in it, gives way to `fresh`.
typedef struct {
    Str old;
    Builder fresh;
} Edit;

// The member goes with one of the commas beside it.
static Str member_with_comma(JsonValue parent, JsonValue member) {
    JsonMembers members = json_members(parent.text);
    JsonValue key, value;
    const char *start = members.scanner.at, *end = member.text.ptr + member.text.len;
    while (json_next(&members, &key, &value) && value.text.ptr != member.text.ptr)
        start = members.scanner.at;
    if (members.level.count == 1) {
        start = key.text.ptr;
        if (json_next(&members, &key, &value)) end = key.text.ptr;
    }
    return (Str){start, (size_t)(end - start)};
}

// Starts a new last member.
static void extend(Edit *edit, JsonValue container) {
    JsonMembers members = json_members(container.text);
    JsonValue key, value;
    edit->old = (Str){container.text.ptr + container.text.len - 1, 0};
    if (json_next(&members, &key, &value)) builder_char(&edit->fresh, ',');
}

static void add_quoted(Builder *out, Str text) { json_quote(out, text, JSON_AS_SQL_SERVER); }

// The fourth argument says whether the third is JSON already.
static void add_new_value(Call *call, size_t row, Builder *out) {
    if (vector_is_null(&call->args[2], row)) {
        builder_add(out, STR("null"));
    } else {
        (ARG(call, 3, bool)[row] ? builder_add : add_quoted)(out, call_text(call, 2, row));
    }
}

// From the table on the reference's page: a lax path adds what is missing, and deletes for a null.
static bool plan_edit(Call *call, size_t row, JsonPath path, Builder *buffer, Edit *edit) {
    Str text = call_text(call, 0, row);
    JsonValue target, parent = {0};
    JsonStep last = path.steps.count ? path.steps.items[path.steps.count - 1] : (JsonStep){0};
    bool is_null = vector_is_null(&call->args[2], row);
    TRY(json_locate(buffer, text, &path, &target, call->diag));
    if (path.steps.count--) TRY(json_locate(buffer, text, &path, &parent, call->diag));
    bool adds_key = !target.text.len;
    if (adds_key) {
        if (!last.key.ptr || parent.kind != JSON_KIND_OBJECT || (is_null && !path.append))
            return true;
        extend(edit, parent);
        add_quoted(&edit->fresh, last.key);
        builder_add(&edit->fresh, path.append ? STR(":[") : STR(":"));
    } else if (path.append) {
        if (target.kind != JSON_KIND_ARRAY)
            return !path.strict || json_not_found(&path, "an array", call->diag);
        extend(edit, target);
    } else if (is_null && !path.strict && last.key.ptr) {
        edit->old = member_with_comma(parent, target);
        return true;
    } else {
        edit->old = target.text;
    }
    add_new_value(call, row, &edit->fresh);
    if (adds_key && path.append) builder_char(&edit->fresh, ']');
    return true;
}

static bool modify_kernel(Call *call) {
    Builder buffer = {.arena = call->arena}, result = buffer;
    Edit edit = {.fresh = buffer};
    JsonPath path = {0};
    EACH_ROW (row, call) {
        if (vector_is_null(&call->args[0], row) || vector_is_null(&call->args[1], row)) {
            vector_set_null(&call->result, row);
            continue;
        }
        Str text = call_text(call, 0, row);
        edit.old = (Str){text.ptr, 0};
        edit.fresh.len = result.len = 0;
        TRY(read_path(call, row, &path) && plan_edit(call, row, path, &buffer, &edit));
        size_t start = (size_t)(edit.old.ptr - text.ptr);
        builder_add(&result, str_slice(text, 0, start));
        builder_add(&result, builder_str(&edit.fresh));
        builder_add(&result, str_slice(text, start + edit.old.len, text.len));
        TRY(tsql_check_size(call, result.len));
        call_set_text(call, row, builder_str(&result));
    }
    return true;
}

static bool gives_json(const Expr *e) {
    const Function *f = e->kind == EXPR_CALL ? e->function : NULL;
    return f &&
           (f->kernel == modify_kernel || (f->kernel == extract_kernel && f->variant == CONTAINER));
}

// The call is kept even for constants, as JSON_MODIFY tells JSON from text by where it came from.
static bool build_fragment(Typer *t, Invocation call, const Expr **out) {
    *out = expr_call(t->arena, &call.builtin->function, NULLABLE(STRING), call.args, call.pos);
    return true;
}

static bool spell_bit(Typer *t, const Expr *bit, const Expr **out) {
    const Expr *words[] = {expr_string(t->arena, STR("false"), bit->pos),
                           expr_string(t->arena, STR("true"), bit->pos)};
    const Expr *null = expr_constant(t->arena, value_null(TYPE(NULL)), bit->pos);
    return tsql_case(t, EXPRS(t->arena, bit, words[1], expr_not(t->arena, bit), words[0], null),
                     bit->pos, out);
}

static bool build_modify(Typer *t, Invocation call, const Expr **out) {
    const Expr *value = call.args.items[2];
    bool bare = tsql_is_numeric(value->type) || gives_json(value);
    TRY((value->type.kind == TYPE_BOOL ? spell_bit : tsql_to_text)(t, value, &call.args.items[2]));
    APPEND(t->arena, &call.args, expr_bool(t->arena, bare));
    return build_fragment(t, call, out);
}

static bool escape_kernel(Call *call) {
    Builder result = {.arena = call->arena};
    EACH_ROW (row, call) {
        if (!str_equal_fold(call_text(call, 1, row), STR("json"))) {
            return FAIL(call->diag, E_BAD_ARGUMENT, NOWHERE,
                        "STRING_ESCAPE knows only 'json', not %s",
                        diag_show(call_text(call, 1, row)).text);
        }
        result.len = 0;
        json_escape(&result, call_text(call, 0, row), JSON_AS_SQL_SERVER);
        TRY(tsql_check_size(call, result.len));
        call_set_text(call, row, builder_str(&result));
    }
    return true;
}

const Builtin tsql_json_functions[] = {
    {SAFE("ISJSON", is_json_kernel, 0), "s", GIVES(INT32)},
    {{"JSON_VALUE", .kernel = extract_kernel, .variant = SCALAR},
     "ss",
     GIVES_TEXT(0, MOST_VALUE_LENGTH)},
    {{"JSON_QUERY", .kernel = extract_kernel, .variant = CONTAINER},
     "s|s",
     .build = build_fragment},
    {{"JSON_PATH_EXISTS", .kernel = exists_kernel}, "ss", GIVES(INT32)},
    {{"JSON_MODIFY", .kernel = modify_kernel, .sees_null = true}, "ssv", .build = build_modify},
    {{"STRING_ESCAPE", .kernel = escape_kernel}, "ss", GIVES(STRING)},
    {.parameters = NULL},
};
