// Functions that measure, cut and change strings. Lengths and places count UTF-16 units, from 1.
#include "convert/unicode.h"
#include "expr/letter_case.h"
#include "expr/shelf.h"
#include "tsql/builtin.h"
#include "tsql/cast.h"

static Type same_length_type(Exprs args) {
    Type type = args.items[0]->type;
    type.flavor &= ~FLAVOR_FIXED;
    return type;
}

static Type count_type(Exprs args) {
    Type type = args.items[0]->type;
    return tsql_has_length(type) && !type.length ? TYPE(INT64) : TYPE(INT32);
}

static bool length_kernel(Call *call) {
    EACH_ROW (row, call) {
        Str text = without_trailing_blanks(call_text(call, 0, row));
        vector_set_integer(&call->result, row, utf16_length(text));
    }
    return true;
}

static bool data_length_kernel(Call *call) {
    Type type = call->args[0].type;
    Builder bytes = {.arena = call->arena};
    size_t size = (size_t)tsql_type_facts(type).max_length;
    EACH_ROW (row, call) {
        if (type.kind == TYPE_BINARY) size = call_text(call, 0, row).len;
        if (tsql_is_unicode(type)) {
            size = 2 * utf16_length(call_text(call, 0, row));
        } else if (tsql_is_text(type)) {
            size = tsql_encode(&bytes, call_text(call, 0, row), type).len;
        }
        vector_set_integer(&call->result, row, size);
    }
    return true;
}

enum { FROM_LEFT = 1, FROM_RIGHT = 2 };

static bool is_among(int32_t point, Str characters, uint8_t collation) {
    point = collation_fold_point(point, collation);
    while (characters.len) {
        if (collation_fold_point(utf8_take(&characters), collation) == point) return true;
    }
    return false;
}

static Str trim_characters(Str text, int sides, Str characters, uint8_t collation) {
    Str rest = text;
    while (sides & FROM_LEFT && rest.len && is_among(utf8_take(&rest), characters, collation))
        text = rest;
    rest = text;
    while (sides & FROM_RIGHT && rest.len && is_among(utf8_take_last(&rest), characters, collation))
        text = rest;
    return text;
}

static bool trim_kernel(Call *call) {
    int sides = call->function->variant;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        if (call->arg_count > 1) {
            text =
                trim_characters(text, sides, call_text(call, 1, row), call->args[0].type.collation);
        } else {
            while (sides & FROM_LEFT && text.len && text.ptr[0] == ' ') utf8_take(&text);
            if (sides & FROM_RIGHT) text = without_trailing_blanks(text);
        }
        call_set_text(call, row, text);
    }
    return true;
}

// What there is of the units from `start` up to `end`, both counted from 0.
static Str units_between(Call *call, Str text, Int128 start, Int128 end) {
    start = MAX(start, 0);
    end = MAX(MIN(end, (Int128)text.len), 0);
    bool bytes =
        call->result.type.kind == TYPE_BINARY || text_is_ascii((Str){text.ptr, (size_t)end});
    end = MIN(end, (Int128)(bytes ? text.len : utf16_length(text)));
    if (start >= end) return STR("");
    if (bytes) return str_slice(text, (size_t)start, (size_t)end);
    return utf16_slice(call->arena, text, (size_t)start, (size_t)(end - start), &text) ? text
                                                                                       : STR("");
}

// SUBSTRING, or by its variant LEFT or RIGHT. The length is the last argument.
static bool substring_kernel(Call *call) {
    int side = call->function->variant;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        int64_t length = ARG(call, call->arg_count - 1, int64_t)[row];
        if (length < 0) {
            return FAIL(call->diag, E_BAD_LENGTH, NOWHERE, "%s was given the negative length %lld",
                        call->function->name, (long long)length);
        }
        Int128 start = side == FROM_LEFT    ? 0
                       : side == FROM_RIGHT ? (Int128)utf16_length(text) - length
                                            : (Int128)ARG(call, 1, int64_t)[row] - 1;
        call_set_text(call, row, units_between(call, text, start, start + length));
    }
    return true;
}

// With a length that is known not to be negative, it cannot fail.
static bool build_substring(Typer *t, Invocation call, const Expr **out) {
    static const Function safe[] = {SAFE("SUBSTRING", substring_kernel, 0),
                                    SAFE("LEFT", substring_kernel, FROM_LEFT),
                                    SAFE("RIGHT", substring_kernel, FROM_RIGHT)};
    const Function *function = &call.builtin->function;
    const Expr *length = call.args.items[call.args.count - 1];
    Type type = same_length_type(call.args);
    if (length->kind == EXPR_CONSTANT && !length->value.null && length->value.integer >= 0) {
        function = &safe[function->variant];
        Int128 most = MAX(length->value.integer, 1);
        if (type.length && most < type.length) type.length = (int32_t)most;
    }
    *out = tsql_call(t, function, type, call.args, call.pos);
    return true;
}

// A null replacement is empty.
static bool stuff_kernel(Call *call) {
    Builder result = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        Int128 start = (Int128)ARG(call, 1, int64_t)[row] - 1, length = ARG(call, 2, int64_t)[row];
        if (start < 0 || start >= (Int128)utf16_length(text) || length < 0) {
            vector_set_null(&call->result, row);
            continue;
        }
        builder_add(&result, units_between(call, text, 0, start));
        builder_add(&result, call_text(call, 3, row));
        builder_add(&result, units_between(call, text, start + length, (Int128)text.len));
        tsql_take_text(call, row, &result);
    }
    return true;
}

static bool build_stuff(Typer *t, Invocation call, const Expr **out) {
    const Expr **replacement = &call.args.items[3];
    Type type = type_nullable((*replacement)->type, false);
    const Expr *empty = expr_constant(t->arena, value_text(type, STR("")), call.pos);
    *replacement = expr_coalesce(t->arena, type, EXPRS(t->arena, *replacement, empty), call.pos);
    Type grown = type_nullable(tsql_grown_type(call.args), true);
    if (!type.length) grown.length = 0;
    *out = tsql_call(t, &call.builtin->function, grown, call.args, call.pos);
    return true;
}

static bool reverse_kernel(Call *call) {
    Builder result = {.arena = call->arena};
    EACH_ROW (row, call) {
        for (Str rest = call_text(call, 0, row); rest.len;) {
            if (rest.len >= 8 && text_is_ascii((Str){rest.ptr + rest.len - 8, 8})) {
                uint64_t word = __builtin_bswap64(load_64(rest.ptr + (rest.len -= 8)));
                builder_add(&result, (Str){(const char *)&word, sizeof word});
            } else {
                builder_point(&result, utf8_take_last(&rest));
            }
        }
        call_take_text(call, row, &result);
    }
    return true;
}

enum { IN_CODE_PAGE, IN_UNICODE };

static bool code_kernel(Call *call) {
    EACH_ROW (row, call) {
        uint16_t unit;
        if (!utf16_unit(call_text(call, 0, row), 0, &unit)) {
            vector_set_null(&call->result, row);
            continue;
        }
        int code = call->function->variant == IN_UNICODE ? unit : tsql_code_page_byte(unit);
        RESULT(call, int32_t)[row] = code < 0 ? '?' : code;
    }
    return true;
}

static bool character_kernel(Call *call) {
    bool unicode = call->function->variant == IN_UNICODE;
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        int32_t code = ARG(call, 0, int32_t)[row];
        if (code < 0 || code > (unicode ? UINT16_MAX : UINT8_MAX)) {
            vector_set_null(&call->result, row);
            continue;
        }
        text.len = 0;
        builder_point(&text, unicode ? code : tsql_code_page_point((uint8_t)code));
        call_set_text(call, row, builder_str(&text));
    }
    return true;
}

#define GIVES_CODE .type = {TYPE_INT32, .nullable = true}

const Builtin tsql_string_functions[] = {
    {SAFE("LEN", length_kernel, 0), "s", .type_of = count_type},
    {SAFE("DATALENGTH", data_length_kernel, 0), "v", .type_of = count_type},
    {SAFE("UPPER", letter_case_kernel, CASE_UPPER), "s", .type_of = same_length_type},
    {SAFE("LOWER", letter_case_kernel, CASE_LOWER), "s", .type_of = same_length_type},
    {SAFE("LTRIM", trim_kernel, FROM_LEFT), "s|s", .type_of = same_length_type},
    {SAFE("RTRIM", trim_kernel, FROM_RIGHT), "s|s", .type_of = same_length_type},
    {SAFE("TRIM", trim_kernel, FROM_LEFT | FROM_RIGHT), "s|s", .type_of = same_length_type},
    {{"LEFT", .kernel = substring_kernel, .variant = FROM_LEFT}, "sl", .build = build_substring},
    {{"RIGHT", .kernel = substring_kernel, .variant = FROM_RIGHT}, "sl", .build = build_substring},
    {{"SUBSTRING", .kernel = substring_kernel}, "bll", .build = build_substring},
    {SAFE("STUFF", stuff_kernel, 0), "slls", .build = build_stuff},
    {SAFE("REVERSE", reverse_kernel, 0), "s", .type_of = same_length_type},
    {SAFE("ASCII", code_kernel, IN_CODE_PAGE), "s", GIVES_CODE},
    {SAFE("UNICODE", code_kernel, IN_UNICODE), "s", GIVES_CODE},
    {SAFE("CHAR", character_kernel, IN_CODE_PAGE), "i",
     GIVES_TEXT(FLAVOR_NARROW | FLAVOR_FIXED, 1)},
    {SAFE("NCHAR", character_kernel, IN_UNICODE), "i", GIVES_TEXT(FLAVOR_FIXED, 1)},
    {.parameters = NULL},
};
