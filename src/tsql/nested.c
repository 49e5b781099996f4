#include "tsql/nested.h"

#include <math.h>

#include "convert/format.h"
#include "expr/shelf.h"
#include "tsql/json_path.h"
#include "tsql/typing.h"

static void add_scalar(Builder *out, const Value *value, bool is_key) {
    Type type = value->type;
    Str text = type.kind == TYPE_STRING ? value->text : format_value(out->arena, value);
    bool is_bare = type_is_real(type) ? isfinite(value->real) : type.kind <= TYPE_CHAR;
    if (is_bare && !is_key) {
        builder_add(out, text);
        return;
    }
    builder_char(out, '"');
    json_escape(out, text, JSON_AS_SQL_SERVER);
    builder_char(out, '"');
}

static void add_item(Builder *out, Str item, Type type, bool is_key);

static void add_text(Builder *out, Str text) {
    add_scalar(out, &(Value){TYPE(STRING), .text = text}, true);
}

static void add_struct(Builder *out, Str item, Columns fields) {
    Pack pack = pack_open(item, 0);
    for (size_t i = 0; i < fields.count; i++) {
        builder_char(out, i ? ',' : '{');
        add_text(out, fields.items[i].name);
        builder_char(out, ':');
        add_item(out, pack_item(&pack, i), fields.items[i].type, false);
    }
    builder_char(out, '}');
}

static void add_item(Builder *out, Str item, Type type, bool is_key) {
    if (!item.ptr) {
        builder_add(out, STR("null"));
    } else if (is_key && shape_kind(type)) {
        Builder key = {.arena = out->arena};
        add_item(&key, item, type, false);
        add_text(out, builder_str(&key));
    } else if (shape_kind(type) == SHAPE_STRUCT) {
        add_struct(out, item, shape_parts(type));
    } else if (shape_kind(type) == SHAPE_PAIR) {
        add_item(out, record_field(item, 0), shape_part(type, 0), true);
        builder_char(out, ':');
        add_item(out, record_field(item, 1), shape_part(type, 1), false);
    } else if (type_is_complex(type)) {
        const char *brackets = shape_kind(type) == SHAPE_SQL_MAP ? "{}" : "[]";
        Pack pack = pack_open(item, pack_width(type));
        builder_char(out, brackets[0]);
        for (size_t i = 0; i < pack.count; i++) {
            if (i) builder_char(out, ',');
            add_item(out, pack_item(&pack, i), sequence_element(type), false);
        }
        builder_char(out, brackets[1]);
    } else {
        Value value = item_value(item, type);
        add_scalar(out, &value, is_key);
    }
}

void nested_add_json(Builder *out, Str packed, Type type) { add_item(out, packed, type, false); }

static bool to_json(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        nested_add_json(&text, call_text(call, 0, row), call->args[0].type);
        call_take_text(call, row, &text);
    }
    return true;
}

const Expr *tsql_nested_text(Arena *arena, const Expr *e) {
    static const Function function = {"JSON", .kernel = to_json, .safe = true};
    return expr_call(arena, &function, tsql_native_type(e->type), EXPRS(arena, e), e->pos);
}
