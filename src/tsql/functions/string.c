// Functions that measure, cut and join strings. Lengths and places count UTF-16 units, from 1.
#include "convert/unicode.h"
#include "tsql/builtin.h"
#include "tsql/cast.h"

static Type same_length_type(Exprs args) {
    Type type = args.items[0]->type;
    type.flavor &= ~FLAVOR_FIXED;
    return type;
}

static Type count_type(Exprs args) {
    Type type = args.items[0]->type;
    return (type.kind == TYPE_STRING || type.kind == TYPE_BINARY) && !type.length ? TYPE(INT64)
                                                                                  : TYPE(INT32);
}

Type tsql_grown_type(Exprs args) {
    Type type = same_length_type(args);
    EACH (arg, args) {
        if (tsql_is_unicode((*arg)->type)) type.flavor = 0;
    }
    if (type.length) type.length = tsql_most_length(type);
    return type;
}

static Type joined_type(Exprs args) {
    Type type = type_nullable(tsql_grown_type(args), false);
    int64_t length = 0;
    EACH (arg, args) {
        if (!(*arg)->type.length) type.length = 0;
        length += (*arg)->type.length;
    }
    type.length = (int32_t)MIN(length, type.length);
    return type;
}

static Type separated_type(Exprs args) {
    Type type = joined_type(args);
    if (type.length) type.length = tsql_most_length(type);
    return type;
}

bool tsql_check_size(Call *call, UInt128 bytes) {
    return bytes <= INT32_MAX || FAIL(call->diag, E_LIMIT, NOWHERE,
                                      "the result of %s is longer than 2 GB", call->function->name);
}

static bool length_kernel(Call *call) {
    EACH_ROW (row, call) {
        Str text = without_trailing_blanks(call_text(call, 0, row));
        vector_set_integer(&call->result, row, utf16_length(text));
    }
    return true;
}

static size_t stored_size(Type type) {
    switch (type.kind) {
    case TYPE_DECIMAL:
        return type.precision <= 9 ? 5 : type.precision <= 19 ? 9 : type.precision <= 28 ? 13 : 17;
    case TYPE_DATE: return 3;
    case TYPE_TIMESTAMP:
        return tsql_is_datetime(type)
                   ? 8
                   : 6 + (tsql_fraction_digits(type) > 2) + (tsql_fraction_digits(type) > 4);
    default: return type_width(type);
    }
}

static bool data_length_kernel(Call *call) {
    Type type = call->args[0].type;
    Builder bytes = {.arena = call->arena};
    EACH_ROW (row, call) {
        size_t size = type.kind == TYPE_BINARY ? call_text(call, 0, row).len : stored_size(type);
        if (type.kind == TYPE_STRING) {
            size = tsql_encode(&bytes, call_text(call, 0, row), type).len;
        }
        vector_set_integer(&call->result, row, size);
    }
    return true;
}

static bool case_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        text.len = 0;
        builder_map_case(&text, call_text(call, 0, row), (LetterCase)call->function->variant);
        call_set_text(call, row, builder_str(&text));
    }
    return true;
}

enum { FROM_LEFT = 1, FROM_RIGHT = 2 };

static bool is_among(int32_t point, Str characters) {
    point = unicode_map_case(point, CASE_LOWER);
    while (characters.len) {
        if (unicode_map_case(utf8_take(&characters), CASE_LOWER) == point) return true;
    }
    return false;
}

static bool trim_kernel(Call *call) {
    int sides = call->function->variant;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row), rest = text;
        Str characters = call->arg_count > 1 ? call_text(call, 1, row) : STR(" ");
        while (sides & FROM_LEFT && rest.len && is_among(utf8_take(&rest), characters)) text = rest;
        rest = text;
        while (sides & FROM_RIGHT && rest.len && is_among(utf8_take_last(&rest), characters))
            text = rest;
        call_set_text(call, row, text);
    }
    return true;
}

// What there is of the units from `start` up to `end`, both counted from 0.
static Str units_between(Call *call, Str text, Int128 start, Int128 end) {
    bool bytes = call->result.type.kind == TYPE_BINARY;
    start = MAX(start, 0);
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
        result.len = 0;
        builder_add(&result, units_between(call, text, 0, start));
        builder_add(&result, call_text(call, 3, row));
        builder_add(&result, units_between(call, text, start + length, (Int128)text.len));
        tsql_set_text(call, row, builder_str(&result));
    }
    return true;
}

static bool build_stuff(Typer *t, Invocation call, const Expr **out) {
    const Expr **replacement = &call.args.items[3];
    Type type = type_nullable((*replacement)->type, false);
    const Expr *empty = expr_constant(t->arena, value_text(type, STR("")), call.pos);
    *replacement = expr_coalesce(t->arena, type, EXPRS(t->arena, *replacement, empty), call.pos);
    *out = tsql_call(t, &call.builtin->function, type_nullable(tsql_grown_type(call.args), true),
                     call.args, call.pos);
    return true;
}

static bool reverse_kernel(Call *call) {
    Builder result = {.arena = call->arena};
    EACH_ROW (row, call) {
        result.len = 0;
        for (Str rest = call_text(call, 0, row); rest.len;)
            builder_point(&result, utf8_take_last(&rest));
        call_set_text(call, row, builder_str(&result));
    }
    return true;
}

// SPACE has no first argument. Only whole copies are kept.
static bool replicate_kernel(Call *call) {
    Builder result = {.arena = call->arena};
    size_t room = (size_t)call->result.type.length;
    EACH_ROW (row, call) {
        Str text = call->arg_count > 1 ? call_text(call, 0, row) : STR(" ");
        int64_t asked = ARG(call, call->arg_count - 1, int64_t)[row];
        if (asked < 0) {
            vector_set_null(&call->result, row);
            continue;
        }
        size_t count = !text.len ? 0
                       : room    ? MIN((size_t)asked, room / utf16_length(text))
                                 : (size_t)asked;
        TRY(tsql_check_size(call, (UInt128)count * text.len));
        for (result.len = 0; count; count--) builder_add(&result, text);
        call_set_text(call, row, builder_str(&result));
    }
    return true;
}

static Type replicated_type(Exprs args) { return type_nullable(tsql_grown_type(args), true); }

// The variant is the first argument that is joined: with 1, argument 0 is the separator.
static bool join_kernel(Call *call) {
    size_t first = (size_t)call->function->variant;
    Builder result = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str separator =
            first && !vector_is_null(&call->args[0], row) ? call_text(call, 0, row) : STR("");
        result.len = 0;
        for (size_t i = first, joined = 0; i < call->arg_count; i++) {
            if (vector_is_null(&call->args[i], row)) continue;
            if (joined++) builder_add(&result, separator);
            builder_add(&result, call_text(call, i, row));
        }
        TRY(tsql_check_size(call, result.len));
        tsql_set_text(call, row, builder_str(&result));
    }
    return true;
}

bool tsql_concatenate(Typer *t, Exprs args, Pos pos, const Expr **out) {
    static const Function plus = {.name = "+", .kernel = join_kernel};
    Type higher = tsql_higher_type(args.items[0]->type, args.items[1]->type);
    EACH (arg, args) {
        if (higher.kind == TYPE_STRING) {
            TRY(tsql_to_text(t, *arg, arg));
        } else if ((*arg)->type.kind == TYPE_NULL) {
            TRY(tsql_convert(t, *arg, higher, pos, arg));
        }
    }
    *out = tsql_call(t, &plus, joined_type(args), args, pos);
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

#define SAFE(title, body, which) \
    { title, .kernel = body, .variant = which, .safe = true }
#define GIVES_CODE .type = {TYPE_INT32, .nullable = true}
#define GIVES_TEXT(bits, most) \
    .type = {TYPE_STRING, .nullable = true, .flavor = (bits), .length = most}

const Builtin tsql_string_functions[] = {
    {SAFE("LEN", length_kernel, 0), "s", .type_of = count_type},
    {SAFE("DATALENGTH", data_length_kernel, 0), "v", .type_of = count_type},
    {SAFE("UPPER", case_kernel, CASE_UPPER), "s", .type_of = same_length_type},
    {SAFE("LOWER", case_kernel, CASE_LOWER), "s", .type_of = same_length_type},
    {SAFE("LTRIM", trim_kernel, FROM_LEFT), "s|s", .type_of = same_length_type},
    {SAFE("RTRIM", trim_kernel, FROM_RIGHT), "s|s", .type_of = same_length_type},
    {SAFE("TRIM", trim_kernel, FROM_LEFT | FROM_RIGHT), "s|s", .type_of = same_length_type},
    {{"LEFT", .kernel = substring_kernel, .variant = FROM_LEFT}, "sl", .type_of = same_length_type},
    {{"RIGHT", .kernel = substring_kernel, .variant = FROM_RIGHT},
     "sl",
     .type_of = same_length_type},
    {{"SUBSTRING", .kernel = substring_kernel}, "bll", .type_of = same_length_type},
    {SAFE("STUFF", stuff_kernel, 0), "slls", .build = build_stuff},
    {SAFE("REVERSE", reverse_kernel, 0), "s", .type_of = same_length_type},
    {{"REPLICATE", .kernel = replicate_kernel}, "sl", .type_of = replicated_type},
    {SAFE("SPACE", replicate_kernel, 0), "l", GIVES_TEXT(FLAVOR_NARROW, MOST_BYTES)},
    {{"CONCAT", .kernel = join_kernel, .sees_null = true}, "ss+", .type_of = joined_type},
    {{"CONCAT_WS", .kernel = join_kernel, .variant = 1, .sees_null = true},
     "sss+",
     .type_of = separated_type},
    {SAFE("ASCII", code_kernel, IN_CODE_PAGE), "s", GIVES_CODE},
    {SAFE("UNICODE", code_kernel, IN_UNICODE), "s", GIVES_CODE},
    {SAFE("CHAR", character_kernel, IN_CODE_PAGE), "i",
     GIVES_TEXT(FLAVOR_NARROW | FLAVOR_FIXED, 1)},
    {SAFE("NCHAR", character_kernel, IN_UNICODE), "i", GIVES_TEXT(FLAVOR_FIXED, 1)},
    {.parameters = NULL},
};
