// The statements that may start with WITH: SELECT, INSERT, UPDATE, DELETE and MERGE.
#include "tsql/parse/rules.h"

// output = { "OUTPUT" select_list [ "INTO" table_name [ "(" names ")" ] ] }
static bool skip_output(Parser *p) {
    while (at(p, "OUTPUT")) {
        TRY(refuse(p, "the OUTPUT clause") && advance(p) && parse_select_list(p, &(Select){0}));
        if (!take(p, "INTO")) break;
        TRY(tsql_parse_table_name(p, &(Names){0}));
        if (at(p, "(") && !at_query(p, 1)) TRY(skip_parentheses(p));
    }
    return true;
}

// column = { name "." } name
static bool parse_column(Parser *p, Node **out) {
    if (!token_is_name(p->token)) return unexpected(p, "a column");
    *out = node_named(p, NODE_NAME);
    while (at(p, ".") && !at_ahead(p, 1, "*")) TRY(advance(p) && parse_member(p, out));
    return true;
}

// column_list = [ "(" column { "," column } ")" ]
static bool parse_column_list(Parser *p, Names *out) {
    if (at_query(p, 1) || !take(p, "(")) return true;
    do {
        Node *column;
        TRY(parse_column(p, &column));
        APPEND(p->arena, out, column->name);
    } while (take(p, ","));
    return take(p, ")") || unexpected(p, "',' or ')'");
}

// rows = values query_hints | query
static bool parse_rows(Parser *p, CommonTables with, Query **out) {
    if (!at(p, "VALUES"))
        return tsql_parse_common_tables(p, &with) && tsql_parse_query_after(p, with, out);
    *out = query_new(p, QUERY_VALUES);
    (*out)->with = with;
    return parse_values(p, *out) && tsql_parse_query_hints(p);
}

// insert = top [ "INTO" ] table_name table_hints column_list output
//          ( rows | "DEFAULT" "VALUES" | execute )
static bool parse_insert(Parser *p, CommonTables with, Statement *out) {
    Ordering top = {0};
    TRY(tsql_parse_top(p, &top));
    take(p, "INTO");
    TRY(tsql_parse_table_name(p, &out->name));
    EACH (table, with) {
        if (out->name.count == 1 && str_equal_fold(table->name.text, out->name.items[0].text)) {
            refuse(p, "INSERT into a common table expression");
        }
    }
    if (at(p, "WITH (")) TRY(tsql_skip_table_hints(p));
    TRY(parse_column_list(p, &out->column_names) && skip_output(p));
    if (take(p, "DEFAULT")) return expect(p, "VALUES") && tsql_parse_query_hints(p);
    if (take_any(p, "EXEC EXECUTE"))
        return refuse(p, "INSERT ... EXEC") && tsql_parse_execute(p, &(Statement){0});
    if (!at_any(p, "VALUES SELECT WITH (")) return unexpected(p, "VALUES or SELECT");
    TRY(parse_rows(p, with, &out->query));
    if (top.fetch) *query_ordering(p, &out->query, true) = top;
    return true;
}

static bool skip_list_item(Parser *p) {
    while (p->token != p->last && !at_any(p, ", )"))
        TRY(at(p, "(") ? skip_parentheses(p) : advance(p) != NULL);
    return true;
}

// insert_bulk = table_name [ "(" name type { "," name type } ")" ] [ "WITH" "(" hints ")" ]
// The rows come with their own types, and the other hints cannot change a result.
bool tsql_parse_insert_bulk(Parser *p, Statement *out) {
    TRY(tsql_parse_table_name(p, &out->name));
    if (take(p, "(")) {
        do {
            TRY(parse_name(p, PUSH(p->arena, &out->column_names)) && skip_list_item(p));
        } while (take(p, ","));
        TRY(expect(p, ")"));
    }
    if (!take(p, "WITH (")) return true;
    do {
        out->on |= at(p, "KEEP_NULLS");
        TRY(skip_list_item(p));
    } while (take(p, ","));
    return expect(p, ")");
}

// assignments = "SET" column assignment { "," column assignment }
static bool parse_assignments(Parser *p, ChangeClause *out) {
    TRY(expect(p, "SET"));
    do {
        Node *column;
        if (p->token->kind == TOKEN_VARIABLE) {
            refuse(p, "assigning to a variable in UPDATE");
            column = node_named(p, NODE_VARIABLE);
        } else {
            TRY(parse_column(p, &column));
        }
        if (column->kind == NODE_MEMBER && at(p, "(")) {
            TRY(refuse(p, "changing a column by a method") && skip_parentheses(p));
            continue;
        }
        APPEND(p->arena, &out->columns, column->name);
        TRY(tsql_parse_assignment(p, column, PUSH(p->arena, &out->values)));
    } while (take(p, ","));
    return true;
}

// target = top [ preposition ] table_name table_hints
static bool parse_target(Parser *p, const char *preposition, Change *out) {
    TRY(tsql_parse_top(p, &out->top));
    take(p, preposition);
    out->target = (FromItem){.pos = p->token->pos, .source = query_new(p, QUERY_NAMED)};
    return tsql_parse_table_name(p, &out->target.source->name) && tsql_skip_table_hints(p);
}

// update = target assignments selection
// delete = target selection
// selection = output [ "FROM" from ] [ "WHERE" ( expression | "CURRENT" "OF" cursor ) ]
static bool parse_update_or_delete(Parser *p, bool deletes, Change *out) {
    ChangeClause *clause = PUSH(p->arena, &out->clauses);
    *clause =
        (ChangeClause){.pos = peek(p, -1)->pos, .action = deletes ? ACTION_DELETE : ACTION_UPDATE};
    TRY(parse_target(p, deletes ? "FROM" : "", out) && (deletes || parse_assignments(p, clause)));
    TRY(skip_output(p) && (!take(p, "FROM") || parse_from(p, &out->from)));
    if (at(p, "WHERE CURRENT OF")) return tsql_skip_refused(p, "cursors");
    return !take(p, "WHERE") || parse_expression(p, &out->condition);
}

// merge_insert = "INSERT" column_list ( "VALUES" "(" expressions ")" | "DEFAULT" "VALUES" )
static bool parse_merge_insert(Parser *p, ChangeClause *out) {
    out->action = ACTION_INSERT;
    TRY(expect(p, "INSERT") && parse_column_list(p, &out->columns));
    return take(p, "DEFAULT VALUES") ||
           (expect(p, "VALUES (") && parse_expressions(p, &out->values) && expect(p, ")"));
}

// when = "WHEN" [ "NOT" ] "MATCHED" [ "BY" ( "TARGET" | "SOURCE" ) ] [ "AND" expression ] "THEN"
//        ( "UPDATE" assignments | "DELETE" | merge_insert )
static bool parse_when(Parser *p, ChangeClause *out) {
    out->pos = p->token->pos;
    TRY(expect(p, "WHEN"));
    if (!take(p, "MATCHED")) {
        TRY(expect(p, "NOT MATCHED"));
        out->when = !take(p, "BY TARGET") && take(p, "BY SOURCE") ? WHEN_NOT_MATCHED_BY_SOURCE
                                                                  : WHEN_NOT_MATCHED;
    }
    TRY((!take(p, "AND") || parse_expression(p, &out->condition)) && expect(p, "THEN"));
    if (out->when == WHEN_NOT_MATCHED) return parse_merge_insert(p, out);
    if (take(p, "UPDATE")) return parse_assignments(p, out);
    out->action = ACTION_DELETE;
    return take(p, "DELETE") || unexpected(p, "UPDATE or DELETE");
}

// merge = target alias "USING" from "ON" expression when { when } output
static bool parse_merge(Parser *p, Change *out) {
    TRY(parse_target(p, "INTO", out) &&
        (at(p, "USING") || tsql_parse_alias(p, &out->target.alias)));
    TRY(expect(p, "USING") && parse_from(p, &out->from));
    TRY(expect(p, "ON") && parse_expression(p, &out->condition));
    do {
        TRY(parse_when(p, PUSH(p->arena, &out->clauses)));
    } while (at(p, "WHEN"));
    return skip_output(p);
}

// The select list has put any variables in `column_names`, and INTO its table in `name`.
static bool parse_select(Parser *p, CommonTables with, Statement *out) {
    TRY(tsql_parse_query_after(p, with, &out->query));
    if (out->name.count) out->kind = STATEMENT_CREATE_TABLE;
    if (!out->column_names.count) return true;
    out->kind = STATEMENT_SELECT_VARIABLES;
    return (!out->name.count && out->query->select.items.count == out->column_names.count) ||
           FAIL(p->diag, E_MIXED_ASSIGNMENT, out->column_names.items[0].pos,
                "a SELECT that assigns to a variable cannot also give rows");
}

// data_statement = common_tables ( query | "INSERT" insert
//                                | ( "UPDATE" update | "DELETE" delete | "MERGE" merge )
//                                query_hints )
bool tsql_parse_data_statement(Parser *p, Statement *out) {
    CommonTables with = {0};
    TRY(tsql_parse_common_tables(p, &with));
    out->kind = take(p, "INSERT")   ? STATEMENT_INSERT
                : take(p, "UPDATE") ? STATEMENT_UPDATE
                : take(p, "DELETE") ? STATEMENT_DELETE
                : take(p, "MERGE")  ? STATEMENT_MERGE
                                    : STATEMENT_SELECT;
    if (out->kind == STATEMENT_SELECT) return parse_select(p, with, out);
    if (out->kind == STATEMENT_INSERT) return parse_insert(p, with, out);
    Change *change = CLONE(p->arena, (Change){.with = with});
    out->change = change;
    TRY(out->kind == STATEMENT_MERGE
            ? parse_merge(p, change)
            : parse_update_or_delete(p, out->kind == STATEMENT_DELETE, change));
    return tsql_parse_query_hints(p);
}
