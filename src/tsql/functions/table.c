// Finds a built-in table function, and types STRING_SPLIT.
#include "tsql/functions/table.h"

#include <ctype.h>

#include "convert/collation.h"
#include "convert/unicode.h"

void tsql_add_column(Typer *t, Generator *g, Str name, const Expr *value) {
    APPEND(t->arena, &g->names, name);
    APPEND(t->arena, &g->values, value);
}

// The first character that the collation takes for the separator; `ptr` is null if there is none.
static Str find_separator(Str text, Str separator, uint8_t collation) {
    bool is_sign = separator.len == 1 && !isalpha((uint8_t)separator.ptr[0]);
    if (is_sign) return (Str){memchr(text.ptr, separator.ptr[0], text.len), 1};
    int32_t wanted = collation_fold_point(utf8_take(&separator), collation);
    while (text.len) {
        const char *start = text.ptr;
        if (collation_fold_point(utf8_take(&text), collation) == wanted)
            return (Str){start, (size_t)(text.ptr - start)};
    }
    return (Str){0};
}

static bool split_kernel(Call *call) {
    Packer list = packer_new(call->arena, call->result.type);
    for (size_t row = 0; row < call->rows; row++) {
        Str separator = vector_is_null(&call->args[1], row) ? STR("") : call_text(call, 1, row);
        if (utf16_length(separator) != 1)
            return FAIL_AS(214, call->diag, E_BAD_ARGUMENT, NOWHERE,
                           "STRING_SPLIT needs a separator of one character, not %s",
                           diag_show(separator).text);
        if (vector_is_null(&call->args[0], row)) {
            vector_set_null(&call->result, row);
            continue;
        }
        Str rest = call_text(call, 0, row);
        uint8_t collation = call->args[0].type.collation;
        for (Str at; (at = find_separator(rest, separator, collation)).ptr;) {
            size_t length = (size_t)(at.ptr - rest.ptr);
            packer_add(&list, str_slice(rest, 0, length));
            rest = str_slice(rest, length + at.len, rest.len);
        }
        packer_add(&list, rest);
        TRY(call_take_pack(call, row, &list));
    }
    return true;
}

static bool type_split(Typer *t, const Query *call, Exprs args, Generator *g) {
    static const Function split = {
        .name = "STRING_SPLIT", .kernel = split_kernel, .sees_null = true};
    if (call->columns.count)
        return FAIL(t->diag, E_SYNTAX, call->pos, "STRING_SPLIT cannot take WITH and columns");
    const Expr *ordinal = args.count > 2 ? args.items[2] : tsql_int(t, 0, call->pos);
    if (ordinal->kind != EXPR_CONSTANT ||
        (!ordinal->value.null && (!tsql_is_whole(ordinal->type) || ordinal->value.integer >> 1)))
        return FAIL_AS(4199, t->diag, E_BAD_ARGUMENT, ordinal->pos,
                       "the third argument of STRING_SPLIT must be the constant 0 or 1");
    assert(args.items);
    args.count = 2;
    EACH (arg, args) TRY(tsql_to_text(t, *arg, arg));
    Type text = args.items[0]->type;
    Type type = tsql_string_type(tsql_is_unicode(text) || tsql_is_unicode(args.items[1]->type),
                                 text.length);
    type.collation = text.collation;
    g->source = expr_call(t->arena, &split, string_list_type(), args, call->pos);
    tsql_add_column(t, g, STR("value"), generator_cell(t->arena, g, 0, type_nullable(type, true)));
    if (!ordinal->value.null && ordinal->value.integer) {
        tsql_add_column(t, g, STR("ordinal"), generator_ordinal(t->arena, g));
    }
    return true;
}

bool tsql_generator(Typer *t, const Query *call, Generator *g) {
    static const struct {
        const char *name;
        size_t least, most;
        TypeGenerator *type;
    } functions[] = {{"STRING_SPLIT", 2, 3, type_split}, {"OPENJSON", 1, 2, tsql_open_json}};
    for (size_t i = 0; call->name.count == 1 && i < COUNT_OF(functions); i++) {
        if (!str_equal_fold(call->name.items[0].text, str_from(functions[i].name))) continue;
        if (call->arguments.count < functions[i].least || call->arguments.count > functions[i].most)
            return FAIL(t->diag, E_ARGUMENT_COUNT, call->pos,
                        "%s takes %zu or %zu arguments, not %zu", functions[i].name,
                        functions[i].least, functions[i].most, call->arguments.count);
        Exprs args = {0};
        EACH (node, call->arguments) TRY(tsql_operand(t, *node, PUSH(t->arena, &args)));
        return functions[i].type(t, call, args, g);
    }
    return true;
}
