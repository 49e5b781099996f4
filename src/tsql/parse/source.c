// The items of T-SQL's FROM clause.
#include "tsql/parse/rules.h"

bool tsql_parse_table_name(Parser *p, Names *out) {
    if (p->token->kind == TOKEN_VARIABLE) {
        return refuse(p, "table variables") && tsql_parse_variable(p, PUSH(p->arena, out));
    }
    return token_is_name(p->token) ? parse_dotted_name(p, out) : unexpected(p, "a table");
}

static bool at_bare_hints(const Parser *p) {
    return at(p, "(") &&
           at_any_ahead(
               p, 1,
               "NOLOCK READUNCOMMITTED READCOMMITTED REPEATABLEREAD SERIALIZABLE "
               "TABLOCK TABLOCKX UPDLOCK XLOCK ROWLOCK PAGLOCK HOLDLOCK READPAST NOWAIT NOEXPAND");
}

// table_hints = [ [ "WITH" ] "(" ... ")" ]
bool tsql_skip_table_hints(Parser *p) {
    if (at(p, "WITH (")) return advance(p) && skip_parentheses(p);
    return !at_bare_hints(p) || skip_parentheses(p);
}

// alias = [ [ "AS" ] name ]
bool tsql_parse_alias(Parser *p, Name *out) {
    bool starts_clause =
        (at(p, "WINDOW") && at_ahead(p, 2, "AS (")) ||
        (at(p, "USING") && !at_ahead(p, 1, "USING") &&
         (at_ahead(p, 1, "(") || (peek(p, 1)->kind != TOKEN_SYMBOL && !peek(p, 1)->reserved)));
    return !(take(p, "AS") || (tsql_at_name(p) && !starts_clause)) || parse_name(p, out);
}

// call = "(" [ expressions ] ")" [ "WITH" file_columns ]
static bool parse_call(Parser *p, Query *out) {
    out->kind = QUERY_CALL;
    TRY(expect(p, "(") && (at(p, ")") || parse_expressions(p, &out->arguments)) && expect(p, ")"));
    bool has_columns =
        out->name.count == 1 && words_contain("OPENJSON OPENXML", out->name.items[0].text, true);
    return !has_columns || !take(p, "WITH") || tsql_parse_file_columns(p, &out->columns);
}

// history = "FOR" "SYSTEM_TIME" ( "ALL" | "CONTAINED" "IN" "(" ... ")"
//                               | ( "FROM" | "BETWEEN" ) constant ( "TO" | "AND" ) constant )
static bool skip_history(Parser *p) {
    Node *time;
    TRY(refuse(p, "FOR SYSTEM_TIME without AS OF") && expect(p, "FOR SYSTEM_TIME"));
    if (take(p, "CONTAINED IN")) return skip_parentheses(p);
    if (!take_any(p, "FROM BETWEEN")) return expect(p, "ALL");
    return tsql_parse_constant(p, &time) && (take(p, "TO") || expect(p, "AND")) &&
           tsql_parse_constant(p, &time);
}

// table = openrowset | table_name [ call | as_of | history ]
static bool parse_table(Parser *p, Query *out) {
    if (take(p, "OPENROWSET")) return tsql_parse_openrowset(p, out);
    if (take(p, "CHANGETABLE ( CHANGES")) {
        out->kind = QUERY_CHANGES;
        return tsql_parse_table_name(p, &out->name) && expect(p, ",") &&
               parse_expression(p, PUSH(p->arena, &out->arguments)) &&
               (!take(p, ",") || expect(p, "FORCESEEK")) && expect(p, ")");
    }
    if (at_ahead(p, 1, "(") &&
        at_any(p, "OPENQUERY OPENDATASOURCE PREDICT CONTAINSTABLE FREETEXTTABLE CHANGETABLE")) {
        TRY(refuse(p, str_to_c(p->arena, p->token->text)) && advance(p) && skip_parentheses(p));
        return !take(p, ".") ? tsql_skip_table_hints(p) : parse_dotted_name(p, &out->name);
    }
    take(p, "::");  // How system functions were once marked.
    TRY(tsql_parse_table_name(p, &out->name));
    if (take(p, ".")) TRY(parse_name(p, PUSH(p->arena, &out->name)));  // An xml variable's method.
    if (at_as_of(p)) return parse_as_of(p, &out->as_of);
    if (at(p, "FOR SYSTEM_TIME")) return skip_history(p);
    return !at(p, "(") || at_bare_hints(p) || at_ahead(p, 1, "SELECT") || parse_call(p, out);
}

// sample = "TABLESAMPLE" [ "SYSTEM" ] "(" ... ")" [ "REPEATABLE" "(" ... ")" ]
static bool skip_sample(Parser *p) {
    TRY(refuse(p, "TABLESAMPLE") && advance(p));
    take(p, "SYSTEM");
    return skip_parentheses(p) && (!take(p, "REPEATABLE") || skip_parentheses(p));
}

// source = ( "(" query ")" | table ) alias [ "(" names ")" ] [ sample ] table_hints
bool tsql_parse_source(Parser *p, FromItem *out) {
    bool is_derived = at(p, "(");
    if (is_derived) {
        TRY(parse_query_in_parentheses(p, &out->source));
    } else {
        out->source = query_new(p, QUERY_NAMED);
        TRY(parse_table(p, out->source) && tsql_skip_table_hints(p));
    }
    TRY(tsql_parse_alias(p, &out->alias));
    if (is_derived && !out->alias.text.len) return unexpected(p, "an alias");
    if (out->source->kind != QUERY_NAMED && at(p, "(") && token_is_name(peek(p, 1)) &&
        !at_bare_hints(p)) {
        TRY(parse_names_in_parentheses(p, &out->column_aliases));
    }
    return (!at(p, "TABLESAMPLE") || skip_sample(p)) && tsql_skip_table_hints(p);
}

// pivot = ( "PIVOT" "(" call | "UNPIVOT" "(" name ) "FOR" column "IN" "(" names ")" ")"
static bool parse_pivot(Parser *p, Pivot *out) {
    if (take(p, "PIVOT")) {
        TRY(expect(p, "(") && tsql_parse_operand(p, &out->aggregate));
    } else {
        TRY(expect(p, "UNPIVOT (") && parse_name(p, &out->value_column));
    }
    return expect(p, "FOR") && tsql_parse_operand(p, &out->column) && expect(p, "IN") &&
           parse_names_in_parentheses(p, &out->values) && expect(p, ")");
}

// pivots = { pivot [ "AS" ] name }
bool tsql_parse_pivots(Parser *p, FromItems *items) {
    while (at_any(p, "PIVOT UNPIVOT")) {
        Pivot *pivot = NEW(p->arena, Pivot);
        FromItem item = {.pos = p->token->pos, .nested = *items, .pivot = pivot};
        TRY(parser_check_depth(p, p->deepest - p->depth + 1, item.pos) && parse_pivot(p, pivot));
        take(p, "AS");
        TRY(parse_name(p, &item.alias));
        *items = (FromItems){CLONE(p->arena, item), 1, 1};
    }
    return true;
}
