// Indexes and statistics.
#include "tsql/parse/rules.h"

static bool skip_filter(Parser *p) {
    return !take(p, "WHERE") || parse_expression(p, &(Node *){0});
}

// index_kind = [ "UNIQUE" ] [ "CLUSTERED" | "NONCLUSTERED" ] [ "COLUMNSTORE" ]
StorageDef tsql_take_index_kind(Parser *p) {
    if (take(p, "UNIQUE")) refuse_at(p, peek(p, -1)->pos, "unique indexes");
    bool is_clustered = !take(p, "NONCLUSTERED") && take(p, "CLUSTERED");
    StorageDef storage = take(p, "COLUMNSTORE") ? STORAGE_COLUMNSTORE : STORAGE_ROWSTORE;
    return is_clustered ? storage : STORAGE_UNSAID;
}

// index_options = [ "INCLUDE" keys ] [ "WHERE" expression ] [ "WITH" options ] filegroup
bool tsql_parse_index_options(Parser *p, OptionList *out) {
    return (!take(p, "INCLUDE") || parse_index_keys(p, true, &(KeyDefs){0})) && skip_filter(p) &&
           tsql_parse_with_options(p, out) && tsql_skip_filegroup(p);
}

void tsql_add_index(Parser *p, IndexDef index, StorageDef storage, Statement *table) {
    if (!storage) {
        APPEND(p->arena, &table->indexes, index);
        return;
    }
    table->layout.index = index.name;
    table->layout.clustered = index.columns;
    table->layout.storage = storage;
}

// create_index = index_kind "INDEX" name "ON" dotted_name [ [ "ORDER" ] keys ] index_options
bool tsql_parse_create_index(Parser *p, Statement *out) {
    IndexDef index = {.pos = p->token->pos, .kind = DEFINES_INDEX};
    StorageDef storage = tsql_take_index_kind(p);
    TRY(expect(p, "INDEX") && parse_name(p, &index.name) && expect(p, "ON") &&
        parse_dotted_name(p, &out->name));
    if (storage != STORAGE_COLUMNSTORE || take(p, "ORDER"))
        TRY(parse_index_keys(p, true, &index.columns));
    out->kind = storage ? STATEMENT_CREATE_INDEX : STATEMENT_ADD_INDEXES;
    tsql_add_index(p, index, storage, out);
    return tsql_parse_index_options(p, storage ? &out->layout.options : &out->options);
}

// rebuild = [ "PARTITION" "=" ( "ALL" | expression ) ] [ "WITH" "(" options ")" ]
bool tsql_skip_rebuild(Parser *p) {
    if (take(p, "PARTITION"))
        TRY(expect(p, "=") && (take(p, "ALL") || parse_expression(p, &(Node *){0})));
    return tsql_parse_with_options(p, &(OptionList){0});
}

// alter_index = ( "ALL" | name ) "ON" dotted_name ( action rebuild | "SET" "(" options ")" )
bool tsql_parse_alter_index(Parser *p, Statement *out) {
    TRY((take(p, "ALL") || parse_name(p, PUSH(p->arena, &out->column_names))) && expect(p, "ON") &&
        parse_dotted_name(p, &out->name));
    out->mode = CREATE_ALTER;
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
// method = "SAMPLE" [ "=" ] number ( "PERCENT" | "ROWS" ) | option
static bool skip_sampling(Parser *p) {
    if (tsql_at_statement_end(p) || !take(p, "WITH")) return true;
    do {
        if (take(p, "SAMPLE =") || take(p, "SAMPLE")) {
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
           parse_index_keys(p, true, &index->columns) && skip_filter(p) && skip_sampling(p);
}

// update_statistics = dotted_name [ name | "(" names ")" ] sampling
bool tsql_parse_update_statistics(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (tsql_at_name(p)) {
        TRY(parse_name(p, PUSH(p->arena, &out->column_names)));
    } else if (at(p, "(") && !at_query(p, 1)) {
        TRY(parse_names_in_parentheses(p, &out->column_names));
    }
    return skip_sampling(p);
}
