// Indexes and statistics.
#include "tsql/parse/rules.h"

static bool skip_filter(Parser *p) {
    return !take(p, "WHERE") || parse_expression(p, &(Node *){0});
}

// create_index = [ "UNIQUE" ] [ "CLUSTERED" | "NONCLUSTERED" ] [ "COLUMNSTORE" ] "INDEX" name
//                "ON" dotted_name [ [ "ORDER" ] keys ] [ "INCLUDE" keys ] [ "WHERE" expression ]
//                [ "WITH" options ] filegroup
bool tsql_parse_create_index(Parser *p, Statement *out) {
    IndexDef index = {.pos = p->token->pos, .kind = DEFINES_INDEX};
    if (at(p, "UNIQUE")) TRY(refuse(p, "unique indexes") && advance(p));
    bool is_clustered = !take(p, "NONCLUSTERED") && take(p, "CLUSTERED"),
         is_columnstore = take(p, "COLUMNSTORE");
    TRY(expect(p, "INDEX") && parse_name(p, &index.name) && expect(p, "ON") &&
        parse_dotted_name(p, &out->name));
    if (!is_clustered || !is_columnstore || take(p, "ORDER"))
        TRY(tsql_parse_keys(p, &index.columns));
    if (take(p, "INCLUDE")) TRY(tsql_parse_keys(p, &(KeyDefs){0}));
    TRY(skip_filter(p) && tsql_parse_with_options(p, &out->options) && tsql_skip_filegroup(p));
    out->kind = is_clustered ? STATEMENT_CREATE_INDEX : STATEMENT_ADD_INDEXES;
    if (is_clustered) {
        out->layout =
            (LayoutDef){.index = index.name,
                        .options = out->options,
                        .clustered = index.columns,
                        .storage = is_columnstore ? STORAGE_COLUMNSTORE : STORAGE_ROWSTORE};
    } else {
        APPEND(p->arena, &out->indexes, index);
    }
    return true;
}

// rebuild = [ "PARTITION" "=" ( "ALL" | expression ) ] [ "WITH" "(" options ")" ]
bool tsql_skip_rebuild(Parser *p) {
    if (take(p, "PARTITION"))
        TRY(expect(p, "=") && (take(p, "ALL") || parse_expression(p, &(Node *){0})));
    return tsql_parse_with_options(p, &(OptionList){0});
}

// alter_index = ( "ALL" | name ) "ON" dotted_name ( action rebuild | "SET" "(" options ")" )
bool tsql_parse_alter_index(Parser *p, Statement *out) {
    TRY((take(p, "ALL") || parse_name(p, &out->alias)) && expect(p, "ON") &&
        parse_dotted_name(p, &out->name));
    if (take(p, "SET")) return tsql_parse_options_in_parentheses(p, &out->options);
    if (take_any(p, "REBUILD REORGANIZE DISABLE RESUME PAUSE ABORT")) return tsql_skip_rebuild(p);
    return unexpected(p, "REBUILD, REORGANIZE or DISABLE");
}

// dropped_index = name "ON" dotted_name [ "WITH" "(" options ")" ] | dotted_name "." name
static bool parse_dropped_index(Parser *p, Statement *out) {
    TRY(parse_name(p, &out->alias));
    if (take(p, "ON"))
        return parse_dotted_name(p, &out->name) && tsql_parse_with_options(p, &(OptionList){0});
    do {
        APPEND(p->arena, &out->name, out->alias);
        TRY(out->name.count <= 3 && take(p, ".") ? parse_name(p, &out->alias)
                                                 : unexpected(p, "'ON'"));
    } while (at(p, "."));
    return true;
}

bool tsql_parse_drop_index(Parser *p, Statement *out) {
    out->lenient = take(p, "IF EXISTS");
    return tsql_parse_each(p, parse_dropped_index, out);
}

// sampling = [ "WITH" method { "," method } ]
// method = "SAMPLE" number ( "PERCENT" | "ROWS" ) | option
static bool skip_sampling(Parser *p) {
    if (tsql_at_statement_end(p) || !take(p, "WITH")) return true;
    do {
        if (take(p, "SAMPLE")) {
            TRY(tsql_parse_constant(p, &(Node *){0}) && (take(p, "ROWS") || expect(p, "PERCENT")));
        } else {
            TRY(tsql_parse_option(p, &(Option){0}));
        }
    } while (take(p, ","));
    return true;
}

// create_statistics = name "ON" dotted_name keys [ "WHERE" expression ] sampling
bool tsql_parse_create_statistics(Parser *p, Statement *out) {
    IndexDef *index = PUSH(p->arena, &out->indexes);
    *index = (IndexDef){.pos = p->token->pos, .kind = DEFINES_STATISTICS};
    return parse_name(p, &index->name) && expect(p, "ON") && parse_dotted_name(p, &out->name) &&
           tsql_parse_keys(p, &index->columns) && skip_filter(p) && skip_sampling(p);
}

// update_statistics = dotted_name [ name | "(" names ")" ] sampling
bool tsql_parse_update_statistics(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (tsql_at_name(p)) {
        advance(p);
    } else if (at(p, "(") && !at_query(p, 1)) {
        TRY(parse_names_in_parentheses(p, &(Names){0}));
    }
    return skip_sampling(p);
}
