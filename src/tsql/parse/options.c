// Lists of named options, which are left to `bind` to understand.
#include "tsql/parse/batches.h"
#include "tsql/parse/rules.h"

// value = constant [ unit ] | word { "." name }
static bool parse_value(Parser *p, Node **out) {
    if (p->token->kind != TOKEN_QUOTED_NAME && (p->token->kind != TOKEN_WORD || at(p, "NULL"))) {
        TRY(tsql_parse_constant(p, out));
        take_any(p, "MINUTE MINUTES DAYS MONTHS YEARS KB MB GB TB");
        return true;
    }
    *out = node_named(p, NODE_NAME);
    while (take(p, ".")) TRY(parse_member(p, out));
    return true;
}

// option = word [ "=" value ] [ [ "=" ] "(" options ")" ]
bool tsql_parse_option(Parser *p, Option *out) {
    if (p->token->kind != TOKEN_WORD && p->token->kind != TOKEN_QUOTED_NAME)
        return unexpected(p, "an option");
    bool is_secret = at_any(p, "SECRET PASSWORD");
    out->name = token_name(advance(p));
    if (take(p, "=") && !at(p, "(")) {
        if (is_secret && !p->token->value && p->token->kind != TOKEN_VARIABLE &&
            !scripting_variable_size(p->token->text, 0))
            return unexpected(p, "a string");
        TRY(parse_value(p, &out->value));
    }
    if (take(p, "ON PARTITIONS")) return skip_parentheses(p);
    return !at(p, "(") || at_query(p, 1) || tsql_parse_options_in_parentheses(p, &out->nested);
}

// options = option { "," option }
bool tsql_parse_options(Parser *p, OptionList *out) {
    do {
        TRY(tsql_parse_option(p, PUSH(p->arena, out)));
    } while (take(p, ","));
    return true;
}

bool tsql_parse_options_in_parentheses(Parser *p, OptionList *out) {
    TRY(expect(p, "(") && parser_enter(p) && (at(p, ")") || tsql_parse_options(p, out)));
    parser_leave(p);
    return take(p, ")") || unexpected(p, "',' or ')'");
}

bool tsql_parse_with_options(Parser *p, OptionList *out) {
    if (tsql_at_statement_end(p) || !take(p, "WITH")) return true;
    return at(p, "(") ? tsql_parse_options_in_parentheses(p, out) : tsql_parse_options(p, out);
}
