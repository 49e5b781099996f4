// The statements about files: external objects, credentials, COPY INTO and OPENROWSET.
#include "tsql/parse/rules.h"

// external_table = dotted_name [ table_columns ] "WITH" "(" options ")" [ "AS" query ]
bool tsql_parse_external_table(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name) && (!at(p, "(") || tsql_parse_table_columns(p, out)));
    TRY(expect(p, "WITH") && tsql_parse_options_in_parentheses(p, &out->options));
    if (out->column_names.count && !at(p, "AS"))
        return unexpected(p, "'AS', as the columns have no types");
    return !take(p, "AS") || tsql_parse_query(p, &out->query);
}

// external = name ( "WITH" options | "WITH" "(" options ")" | "SET" options )
bool tsql_parse_external(Parser *p, Statement *out) {
    TRY(parse_name(p, PUSH(p->arena, &out->name)));
    if (out->mode == CREATE_ALTER && take(p, "SET")) return tsql_parse_options(p, &out->options);
    return at(p, "WITH") ? tsql_parse_with_options(p, &out->options) : unexpected(p, "'WITH'");
}

// copy_column = name [ "DEFAULT" constant ] [ number ]
static bool parse_copy_column(Parser *p, ColumnDef *out) {
    TRY(parse_name(p, &out->name) && (!take(p, "DEFAULT") || tsql_parse_default(p, out)));
    return !p->token->value || tsql_parse_constant(p, &out->field);
}

// copy = dotted_name [ "(" copy_column { "," copy_column } ")" ] "FROM" expressions
//        [ "WITH" "(" options ")" ] query_hints
bool tsql_parse_copy(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (take(p, "(")) {
        do {
            TRY(parse_copy_column(p, PUSH(p->arena, &out->columns)));
        } while (take(p, ","));
        TRY(take(p, ")") || unexpected(p, "',' or ')'"));
    }
    return expect(p, "FROM") && parse_expressions(p, &out->values) &&
           tsql_parse_with_options(p, &out->options) && tsql_parse_query_hints(p);
}

// openrowset = "(" "BULK" ( path | "(" paths ")" ) [ "," options ] ")" [ "WITH" file_columns ]
bool tsql_parse_openrowset(Parser *p, Query *out) {
    out->kind = QUERY_OPENROWSET;
    if (!at(p, "( BULK")) {
        TRY(refuse(p, "OPENROWSET without BULK") && skip_parentheses(p));
    } else {
        TRY(expect(p, "( BULK"));
        TRY(take(p, "(") ? parse_expressions(p, &out->arguments) && expect(p, ")")
                         : parse_expression(p, PUSH(p->arena, &out->arguments)));
        TRY(!take(p, ",") || tsql_parse_options(p, &out->options));
        TRY(take(p, ")") || unexpected(p, "',' or ')'"));
    }
    return !take(p, "WITH") || tsql_parse_file_columns(p, &out->columns);
}

// publish = dotted_name "TO" name "AS" constant [ "FULL" ]
bool tsql_parse_publish(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name) && expect(p, "TO") && parse_name(p, &out->alias));
    TRY(expect(p, "AS") && tsql_parse_constant(p, &out->value));
    out->on = take(p, "FULL");
    return true;
}
