// Functions that join and repeat strings. Without a `max` operand, a result is cut at 8000 bytes.
#include "convert/unicode.h"
#include "tsql/builtin.h"

Type tsql_grown_type(Exprs args) {
    Type type = args.items[0]->type;
    type.flavor &= ~FLAVOR_FIXED;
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

static size_t most_text_bytes = SIZE_MAX;

void tsql_limit_text(size_t bytes) { most_text_bytes = bytes; }

static bool check_memory(Call *call, UInt128 bytes) {
    if (bytes <= most_text_bytes) return true;
    diag_set(call->diag, E_LIMIT, NOWHERE, "%s would make more than %zu MB of text at once",
             call->function->name, most_text_bytes >> 20);
    diag_hint(call->diag, "The limit follows the server's --memory.");
    return false;
}

bool tsql_check_size(Call *call, UInt128 bytes) {
    if (bytes <= INT32_MAX) return check_memory(call, bytes);
    return FAIL(call->diag, E_LIMIT, NOWHERE, "the result of %s is longer than 2 GB",
                call->function->name);
}

// SPACE has no first argument. Only whole copies are kept.
static bool replicate_kernel(Call *call) {
    Builder result = {.arena = call->arena};
    size_t room = (size_t)call->result.type.length, total = 0;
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
        total += count * text.len;
        TRY(check_memory(call, total));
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
        for (size_t i = first, joined = 0; i < call->arg_count; i++) {
            if (vector_is_null(&call->args[i], row)) continue;
            if (joined++) builder_add(&result, separator);
            builder_add(&result, call_text(call, i, row));
        }
        TRY(tsql_check_size(call, result.len));
        tsql_take_text(call, row, &result);
    }
    return true;
}

bool tsql_concatenate(Typer *t, Exprs args, Pos pos, const Expr **out) {
    static const Function plus = {.name = "+", .kernel = join_kernel};
    static const Function short_plus = SAFE("+", join_kernel, 0);
    TRY(tsql_share_collation(t, args, false, pos));
    Type higher = tsql_higher_type(args.items[0]->type, args.items[1]->type);
    EACH (arg, args) {
        if (higher.kind == TYPE_STRING) {
            TRY(tsql_to_text(t, *arg, arg));
        } else if ((*arg)->type.kind == TYPE_NULL) {
            TRY(tsql_convert(t, *arg, higher, pos, arg));
        }
    }
    Type type = joined_type(args);
    *out = tsql_call(t, type.length ? &short_plus : &plus, type, args, pos);
    return true;
}

const Builtin tsql_text_builders[] = {
    {{"REPLICATE", .kernel = replicate_kernel}, "sl", .type_of = replicated_type},
    {SAFE("SPACE", replicate_kernel, 0), "l", GIVES_TEXT(FLAVOR_NARROW, MOST_BYTES)},
    {{"CONCAT", .kernel = join_kernel, .sees_null = true}, "ss+", .type_of = joined_type},
    {{"CONCAT_WS", .kernel = join_kernel, .variant = 1, .sees_null = true},
     "sss+",
     .type_of = separated_type},
    {.parameters = NULL},
};
