// The statements that define and fill tables.
#include "syntax/limits.h"
#include "usql/parse/rules.h"

static bool at_scheme(const Parser *p) { return at_any(p, "HASH DIRECT RANGE ROUND"); }

// scheme = ( [ "DIRECT" ] "HASH" keys | "RANGE" keys | "ROUND" "ROBIN" ) [ "INTO" expression ]
static bool parse_scheme(Parser *p, LayoutDef *out) {
    if (out->scheme) return FAIL(p->diag, E_SYNTAX, p->token->pos, "a table has one distribution");
    out->scheme_pos = p->token->pos;
    out->scheme = take(p, "HASH")          ? SCHEME_HASH
                  : take(p, "DIRECT HASH") ? SCHEME_DIRECT_HASH
                  : take(p, "RANGE")       ? SCHEME_RANGE
                  : take(p, "ROUND ROBIN") ? SCHEME_ROUND_ROBIN
                                           : SCHEME_NONE;
    if (!out->scheme) return unexpected(p, "HASH, DIRECT HASH, RANGE or ROUND ROBIN");
    if (out->scheme != SCHEME_ROUND_ROBIN) {
        TRY(parse_index_keys(p, out->scheme == SCHEME_RANGE, &out->distribute_by));
    }
    return !take(p, "INTO") || parse_expression(p, &out->into);
}

// placement = [ "PARTITIONED" [ "BY" ] [ [ "BUCKET" | "BUCKETS" ] "(" names ")" ] [ scheme ] ]
//             [ ( "DISTRIBUTED" | "DISTRIBUTE" ) [ "BY" ] scheme ]
static bool parse_placement(Parser *p, LayoutDef *out) {
    if (!out->partition_by.count && take(p, "PARTITIONED")) {
        take(p, "BY");
        if (!at_scheme(p)) {
            take_any(p, "BUCKET BUCKETS");
            TRY(parse_names_in_parentheses(p, &out->partition_by));
        }
        if (at_scheme(p)) TRY(parse_scheme(p, out));
    }
    if (!take_any(p, "DISTRIBUTED DISTRIBUTE")) return true;
    take(p, "BY");
    return parse_scheme(p, out);
}

// index = "INDEX" name ( "CLUSTERED" | "CLUSTER" ) [ "BY" ] keys placement
static bool parse_index(Parser *p, LayoutDef *out) {
    if (out->index.text.len) {
        return FAIL(p->diag, E_SYNTAX, p->token->pos, "a table has one clustered index");
    }
    TRY(expect(p, "INDEX") && parse_name(p, &out->index));
    TRY(take(p, "CLUSTER") || expect(p, "CLUSTERED"));
    take(p, "BY");
    return parse_index_keys(p, true, &out->clustered) && parse_placement(p, out);
}

// elements = "(" element { "," element } [ "," ] ")"
// element = column_def | index
static bool parse_elements(Parser *p, Statement *out) {
    TRY(expect(p, "("));
    do {
        TRY(at(p, "INDEX") ? parse_index(p, &out->layout)
                           : usql_parse_column_def(p, PUSH(p->arena, &out->columns)));
        TRY(check_column_count(out->columns.count, p->token->pos, p->diag));
    } while (take(p, ",") && !at(p, ")"));
    return take(p, ")") || unexpected(p, "',' or ')'");
}

// create_table = dotted_name [ elements ] placement [ "AS" query ]
bool usql_parse_create_table(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (!at(p, "AS")) TRY(parse_elements(p, out) && parse_placement(p, &out->layout));
    if (!out->columns.count) return expect(p, "AS") && usql_parse_query(p, &out->query);
    if (!at(p, "AS")) return true;
    diag_set(p->diag, E_SYNTAX, p->token->pos, "a table made from a query declares no columns");
    diag_hint(p->diag, "Keep only the INDEX in the parentheses, or use INSERT.");
    return false;
}

// create_index = name "ON" dotted_name keys placement
bool usql_parse_create_index(Parser *p, Statement *out) {
    TRY(parse_name(p, &out->layout.index) && expect(p, "ON") && parse_dotted_name(p, &out->name));
    return parse_index_keys(p, true, &out->layout.clustered) && parse_placement(p, &out->layout);
}

// partition = "PARTITION" "(" expressions ")"
static bool parse_partition(Parser *p, Statement *out) {
    PartitionDef *partition = PUSH(p->arena, &out->partitions);
    partition->pos = p->token->pos;
    return expect(p, "PARTITION (") && parse_expressions(p, &partition->values) && expect(p, ")");
}

// partitions = partition { "," partition }
static bool parse_partitions(Parser *p, Statement *out) {
    do {
        TRY(parse_partition(p, out));
    } while (take(p, ","));
    return true;
}

// alter_table = dotted_name ( "REBUILD" | "ADD" "COLUMN" column_def { "," column_def }
//             | "DROP" "COLUMN" names | "ADD" [ "IF" "NOT" "EXISTS" ] partitions
//             | "DROP" [ "IF" "EXISTS" ] partitions )
bool usql_parse_alter_table(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (take(p, "ADD COLUMN")) {
        out->kind = STATEMENT_ADD_COLUMNS;
        return usql_parse_column_defs(p, &out->columns);
    }
    if (take(p, "DROP COLUMN")) {
        out->kind = STATEMENT_DROP_COLUMNS;
        return parse_names(p, &out->column_names);
    }
    bool adds = at(p, "ADD");
    if (take_any(p, "ADD DROP")) {
        out->kind = adds ? STATEMENT_ADD_PARTITIONS : STATEMENT_DROP_PARTITIONS;
        out->lenient = take(p, adds ? "IF NOT EXISTS" : "IF EXISTS");
        if (!at(p, "PARTITION")) return unexpected(p, "'COLUMN' or 'PARTITION'");
        return parse_partitions(p, out);
    }
    out->kind = STATEMENT_REBUILD;
    return take(p, "REBUILD") || unexpected(p, "ADD, DROP or REBUILD");
}

// truncate = dotted_name [ partitions ]
bool usql_parse_truncate(Parser *p, Statement *out) {
    return parse_dotted_name(p, &out->name) && (!at(p, "PARTITION") || parse_partitions(p, out));
}

// violation = "ON" "INTEGRITY" "VIOLATION" ( "IGNORE" | "MOVE" "TO" partition )
static bool parse_violation(Parser *p, Statement *out) {
    TRY(expect(p, "ON INTEGRITY VIOLATION"));
    out->violation = take(p, "IGNORE") ? VIOLATION_IGNORE : VIOLATION_MOVE;
    if (out->violation == VIOLATION_IGNORE) return true;
    if (!at(p, "MOVE")) return unexpected(p, "'IGNORE' or 'MOVE TO PARTITION'");
    return expect(p, "MOVE TO") && parse_partition(p, out);
}

// insert = [ "INTO" ] dotted_name [ "(" names ")" ] [ partition | violation ] query
bool usql_parse_insert(Parser *p, Statement *out) {
    take(p, "INTO");
    TRY(parse_dotted_name(p, &out->name));
    if (at(p, "(") && !at_query(p, 1) && !at_ahead(p, 1, "(")) {
        TRY(parse_names_in_parentheses(p, &out->column_names));
    }
    if (at(p, "PARTITION")) {
        TRY(parse_partition(p, out));
    } else if (at(p, "ON")) {
        TRY(parse_violation(p, out));
    }
    return usql_parse_query(p, &out->query);
}

// statistics = name "ON" dotted_name [ "(" names ")" ]
//              [ "WITH" ( "FULLSCAN" | "INCREMENTAL" "=" ( "ON" | "OFF" ) ) ]
bool usql_parse_statistics(Parser *p, Statement *out) {
    TRY(parse_name(p, &out->alias) && expect(p, "ON") && parse_dotted_name(p, &out->name));
    if (at(p, "(")) TRY(parse_names_in_parentheses(p, &out->column_names));
    if (!take(p, "WITH") || take(p, "FULLSCAN")) return true;
    return expect(p, "INCREMENTAL =") && (take_any(p, "ON OFF") || unexpected(p, "ON or OFF"));
}
