// CREATE, ALTER and TRUNCATE TABLE.
#include "tsql/parse/rules.h"

// filegroup = { ( "ON" | "TEXTIMAGE_ON" ) name [ "(" name ")" ] }
bool tsql_skip_filegroup(Parser *p) {
    while (take_any(p, "ON TEXTIMAGE_ON")) {
        TRY(take_any(p, "PRIMARY DEFAULT") || tsql_parse_constant(p, &(Node *){0}));
        if (at(p, "(") && at_ahead(p, 2, ")"))
            TRY(refuse(p, "partition schemes") && skip_parentheses(p));
    }
    return true;
}

// distribution = "=" ( "HASH" keys | "ROUND_ROBIN" | "REPLICATE" )
static bool parse_distribution(Parser *p, LayoutDef *out) {
    TRY(expect(p, "="));
    out->scheme_pos = p->token->pos;
    out->scheme = take(p, "HASH")          ? SCHEME_HASH
                  : take(p, "ROUND_ROBIN") ? SCHEME_ROUND_ROBIN
                  : take(p, "REPLICATE")   ? SCHEME_REPLICATE
                                           : SCHEME_NONE;
    if (!out->scheme) return unexpected(p, "HASH, ROUND_ROBIN or REPLICATE");
    return out->scheme != SCHEME_HASH || parse_index_keys(p, true, &out->distribute_by);
}

// storage = "HEAP" | "CLUSTERED" ( "COLUMNSTORE" "INDEX" [ "ORDER" keys ] | "INDEX" keys )
static bool parse_storage(Parser *p, LayoutDef *out) {
    out->storage = take(p, "HEAP")                    ? STORAGE_HEAP
                   : take(p, "CLUSTERED COLUMNSTORE") ? STORAGE_COLUMNSTORE
                                                      : STORAGE_ROWSTORE;
    if (out->storage == STORAGE_HEAP) return true;
    if (out->storage == STORAGE_ROWSTORE)
        return expect(p, "CLUSTERED INDEX") && parse_index_keys(p, true, &out->clustered);
    return expect(p, "INDEX") && (!take(p, "ORDER") || parse_index_keys(p, true, &out->clustered));
}

// ranges = "(" name "RANGE" [ "LEFT" | "RIGHT" ] "FOR" "VALUES" "(" [ expressions ] ")" ")"
static bool parse_ranges(Parser *p, LayoutDef *out) {
    TRY(expect(p, "(") && parse_name(p, &out->range_column) && expect(p, "RANGE"));
    out->range_right = !take(p, "LEFT") && take(p, "RIGHT");
    TRY(expect(p, "FOR VALUES (") && (at(p, ")") || parse_expressions(p, &out->boundaries)));
    return expect(p, ") )");
}

// table_option = "DISTRIBUTION" distribution | storage | "PARTITION" ranges
//              | "LOCATION" "=" "USER_DB" | option
static bool parse_table_option(Parser *p, LayoutDef *out) {
    bool is_storage = at_any(p, "HEAP CLUSTERED");
    if ((is_storage && out->storage) || (at(p, "DISTRIBUTION") && out->scheme) ||
        (at(p, "PARTITION") && out->range_column.text.len)) {
        return FAIL(p->diag, E_SYNTAX, p->token->pos,
                    "this repeats or contradicts an earlier option");
    }
    if (is_storage) return parse_storage(p, out);
    if (take(p, "DISTRIBUTION")) return parse_distribution(p, out);
    if (take(p, "PARTITION")) return parse_ranges(p, out);
    return take(p, "LOCATION = USER_DB") || tsql_parse_option(p, PUSH(p->arena, &out->options));
}

// create_table = dotted_name [ table_columns ] filegroup
//                [ "WITH" "(" table_option { "," table_option } ")" ] [ "AS" query ]
bool tsql_parse_create_table(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name) && (!at(p, "(") || tsql_parse_table_columns(p, out)) &&
        tsql_skip_filegroup(p));
    if (take(p, "WITH (")) {
        do {
            TRY(parse_table_option(p, &out->layout));
        } while (take(p, ","));
        TRY(take(p, ")") || unexpected(p, "',' or ')'"));
    }
    if (at(p, "AS") && at_any_ahead(p, 1, "NODE EDGE FILETABLE CLONE")) {
        return tsql_skip_refused(
            p, str_format(p->arena, "CREATE TABLE AS %.*s", STR_ARG(peek(p, 1)->text)).ptr);
    }
    if (out->columns.count) return true;
    if (!take(p, "AS")) return unexpected(p, "columns with their types, or AS and a query");
    return tsql_parse_query(p, &out->query);
}

// add = table_element { "," table_element }
static bool parse_add(Parser *p, Statement *out) {
    out->kind = STATEMENT_ADD_COLUMNS;
    do {
        TRY(tsql_parse_table_element(p, out));
    } while (take(p, ","));
    if (!out->columns.count) out->kind = STATEMENT_ADD_INDEXES;
    EACH (column, out->columns) {
        if (column->type.kind != TYPE_NULL) continue;
        out->kind = STATEMENT_ADD_DEFAULT;
        if (out->columns.count + out->indexes.count > 1)
            refuse_at(p, column->name.pos, "adding DEFAULT ... FOR along with something else");
    }
    return true;
}

// alter_column = column [ "WITH" "(" options ")" ] | name ( "ADD" | "DROP" ) property
static bool parse_alter_column(Parser *p, Statement *out) {
    out->kind = STATEMENT_ALTER_COLUMN;
    if (!at_any_ahead(p, 1, "ADD DROP"))
        return tsql_parse_column(p, out) && tsql_parse_with_options(p, &(OptionList){0});
    const char *what =
        at_ahead(p, 2, "MASKED") ? "data masks" : "adding or dropping a column's property";
    return refuse(p, what) && advance(p) && advance(p) && tsql_skip_refused(p, what);
}

static bool parse_dropped_constraint(Parser *p, Statement *out) {
    take(p, "CONSTRAINT");
    out->lenient |= take(p, "IF EXISTS");
    return parse_name(p, &out->alias) && tsql_parse_with_options(p, &(OptionList){0});
}

// drop = "COLUMN" [ "IF" "EXISTS" ] names | [ "CONSTRAINT" ] [ "IF" "EXISTS" ] names
static bool parse_drop(Parser *p, Statement *out) {
    out->kind = at(p, "COLUMN") ? STATEMENT_DROP_COLUMNS : STATEMENT_DROP_CONSTRAINT;
    if (at(p, "PERIOD FOR")) return tsql_skip_refused(p, "temporal tables");
    if (out->kind == STATEMENT_DROP_CONSTRAINT)
        return tsql_parse_each(p, parse_dropped_constraint, out);
    do {
        take(p, "COLUMN");
        out->lenient |= take(p, "IF EXISTS");
        TRY(parse_name(p, PUSH(p->arena, &out->column_names)));
    } while (take(p, ","));
    return true;
}

// switch = [ "PARTITION" expression ] "TO" dotted_name [ "PARTITION" expression ]
//          [ "WITH" "(" options ")" ]
static bool parse_switch(Parser *p, Statement *out) {
    out->kind = STATEMENT_SWITCH;
    if (take(p, "PARTITION")) TRY(parse_expression(p, &out->value));
    TRY(expect(p, "TO") && parse_dotted_name(p, &out->target));
    if (take(p, "PARTITION")) TRY(parse_expression(p, &out->target_partition));
    return tsql_parse_with_options(p, &out->options);
}

// alter_table = dotted_name ( "ADD" add | "ALTER" "COLUMN" alter_column | "DROP" drop
//             | "SWITCH" switch | ( "SPLIT" | "MERGE" ) "RANGE" "(" expression ")"
//             | "SET" "(" options ")" | "REBUILD" rebuild )
bool tsql_parse_alter_table(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (!take(p, "WITH CHECK")) take(p, "WITH NOCHECK");
    if (take(p, "ADD")) return parse_add(p, out);
    if (take(p, "ALTER")) return expect(p, "COLUMN") && parse_alter_column(p, out);
    if (take(p, "DROP")) return parse_drop(p, out);
    if (take(p, "SWITCH")) return parse_switch(p, out);
    if (take(p, "REBUILD")) return tsql_skip_rebuild(p);
    if (at_any(p, "SPLIT MERGE")) {
        out->kind = at(p, "SPLIT") ? STATEMENT_SPLIT_RANGE : STATEMENT_MERGE_RANGE;
        return advance(p) && expect(p, "RANGE (") && parse_expression(p, &out->value) &&
               expect(p, ")");
    }
    out->on = at(p, "ENABLE CHANGE_TRACKING");
    if (take(p, "ENABLE CHANGE_TRACKING") || take(p, "DISABLE CHANGE_TRACKING")) {
        out->kind = STATEMENT_TRACKING;
        return !at(p, "WITH (") || tsql_parse_with_options(p, &out->options);
    }
    if (at_any(p, "CHECK NOCHECK ENABLE DISABLE")) {
        return tsql_skip_refused(p, str_format(p->arena, "ALTER TABLE ... %.*s %.*s",
                                               STR_ARG(p->token->text), STR_ARG(peek(p, 1)->text))
                                        .ptr);
    }
    out->kind = STATEMENT_ALTER_OPTIONS;
    if (take(p, "SET")) return tsql_parse_options_in_parentheses(p, &out->options);
    return unexpected(p, "ADD, ALTER COLUMN, DROP, SWITCH, SPLIT, MERGE, SET or REBUILD");
}

// truncate = dotted_name [ "WITH" "(" "PARTITIONS" ... ")" ]
bool tsql_parse_truncate(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    return !at(p, "WITH (") ||
           (refuse(p, "TRUNCATE TABLE ... WITH (PARTITIONS)") && advance(p) && skip_parentheses(p));
}
