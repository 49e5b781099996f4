// Finds a function's row, and types a call by it.
#include "tsql/builtin.h"

#include <strings.h>

#include "convert/tsql_time.h"

static const Builtin *const tables[] = {
    tsql_choices,          tsql_aggregates,     tsql_string_functions, tsql_text_builders,
    tsql_date_functions,   tsql_date_makers,    tsql_math_functions,   tsql_search_functions,
    tsql_hash_functions,   tsql_name_functions, tsql_format_functions, tsql_json_functions,
    tsql_random_functions, tsql_zone_functions, tsql_windows};

// The rest of T-SQL's functions, which are not mistakes. `Typer.call` has been asked first.
static const char unsupported_functions[] =
    "BIT_COUNT COLLATIONPROPERTY CONTEXT_INFO DECRYPTBYKEY DECRYPTBYPASSPHRASE ENCRYPTBYKEY "
    "ENCRYPTBYPASSPHRASE GET_BIT IDENT_CURRENT INDEX_COL "
    "JSON_ARRAY JSON_OBJECT KEY_GUID LEFT_SHIFT NEWSEQUENTIALID "
    "RIGHT_SHIFT SET_BIT SQL_VARIANT_PROPERTY SUSER_ID SUSER_SID";

static const Builtin *builtin_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Builtin *row = tables[i]; row->parameters; row++) {
            const char *known = row->function.name;
            if (!strncasecmp(known, name.ptr, name.len) && strlen(known) == name.len) return row;
        }
    }
    return NULL;
}

static bool find_builtin(Typer *t, Name name, const Builtin **out) {
    if ((*out = builtin_named(name.text))) return true;
    Nearest nearest = {.wanted = name.text};
    if (words_contain(unsupported_functions, name.text, true)) {
        Str what = str_format(t->arena, "the function %.*s", STR_ARG(name.text));
        return fail_unsupported(t->diag, name.pos, what.ptr);
    }
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Builtin *row = tables[i]; row->parameters; row++) {
            nearest_offer(&nearest, str_from(row->function.name));
        }
    }
    diag_set(t->diag, E_UNKNOWN_FUNCTION, name.pos, "no function named '%.*s'", STR_ARG(name.text));
    diag_suggest(t->diag, &nearest);
    return false;
}

static bool check_count(Typer *t, const Builtin *builtin, size_t count, Pos pos) {
    const char *parameters = builtin->parameters;
    size_t least = strcspn(parameters, "|+");
    size_t most = strchr(parameters, '+') ? SIZE_MAX : strlen(parameters) - !!parameters[least];
    if (count >= least && count <= most) return true;
    size_t bound = count < least ? least : most;
    return FAIL(t->diag, E_ARGUMENT_COUNT, pos, "%s takes %s%zu argument%s, not %zu",
                builtin->function.name,
                least == most   ? ""
                : count < least ? "at least "
                                : "at most ",
                bound, bound == 1 ? "" : "s", count);
}

static Type parameter_type(char parameter, Type given) {
    switch (parameter) {
    case 'i': return TYPE(INT32);
    case 'l': return TYPE(INT64);
    case 'f': return TYPE(DOUBLE);
    case 'n':
        if (tsql_is_money(given)) return MONEY;
        if (given.kind == TYPE_DECIMAL) return given;
        if (given.kind == TYPE_INT64) return TYPE(INT64);
        return type_is_integer(given) || given.kind == TYPE_NULL ? TYPE(INT32) : TYPE(DOUBLE);
    case 't': return tsql_is_temporal(given) ? given : DATETIME;
    case 'd':
    case 'o':
        if (tsql_is_temporal(given)) return given;
        if (given.kind != TYPE_STRING) return DATETIME;
        return parameter == 'd' ? TYPE(TIMESTAMP) : tsql_datetimeoffset(MOST_FRACTION_DIGITS);
    default: return given;
    }
}

static bool type_argument(Typer *t, char parameter, const Node *node, const Expr **out) {
    if (parameter == 'c') return tsql_condition(t, node, out);
    if (parameter == 'p') return tsql_date_part(t, node, out);
    TRY(tsql_operand(t, node, out));
    if (parameter == 's' || (parameter == 'b' && (*out)->type.kind != TYPE_BINARY))
        return tsql_to_text(t, *out, out);
    // Text with no offset is quicker to read as a datetime2, which means the same.
    Moment moment;
    if (parameter == 'o' && (*out)->kind == EXPR_CONSTANT && tsql_is_text((*out)->type) &&
        !(*out)->value.null &&
        !tsql_parse_moment((*out)->value.text, t->dates.order, false, &moment) &&
        !moment.offset_minutes) {
        parameter = 'd';
    }
    return tsql_convert(t, *out, parameter_type(parameter, (*out)->type), node->pos, out);
}

static bool type_arguments(Typer *t, const Node *node, Invocation *call) {
    const char *parameter = call->builtin->parameters;
    for (size_t i = 1; i < node->operands.count; i++) {
        const Node *argument = node->operands.items[i];
        parameter += *parameter == '|';
        if (*parameter == '*' && argument->kind == NODE_STAR && !argument->operands.count) break;
        TRY(type_argument(t, *parameter, argument, PUSH(t->arena, &call->args)));
        parameter += parameter[1] != '+';
    }
    return true;
}

bool tsql_builtin_call(Typer *t, const Node *node, const Expr **out) {
    Invocation call = {.distinct = node->distinct, .pos = node->pos, .node = node};
    TRY(find_builtin(t, node->operands.items[0]->name, &call.builtin));
    const Builtin *builtin = call.builtin;
    if (call.distinct && !builtin->function.aggregate) {
        return FAIL(t->diag, E_SYNTAX, node->pos, "only an aggregate takes DISTINCT");
    }
    TRY(check_count(t, builtin, node->operands.count - 1, node->pos) &&
        type_arguments(t, node, &call));
    if (strpbrk(builtin->parameters, "sb"))
        TRY(tsql_share_collation(t, call.args, builtin->compares, node->pos));
    if (builtin->build) return builtin->build(t, call, out);
    Type type = builtin->type_of ? builtin->type_of(call.args) : builtin->type;
    *out = tsql_call(t, &builtin->function, type, call.args, node->pos);
    return true;
}
