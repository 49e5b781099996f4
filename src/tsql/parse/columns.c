// The columns and constraints of a table.
#include "convert/collation.h"
#include "syntax/limits.h"
#include "tsql/parse/rules.h"

// default = expression [ "WITH" "VALUES" ]
bool tsql_parse_default(Parser *p, ColumnDef *out) {
    Pos start = p->token->pos;
    TRY(parse_expression(p, &out->default_value));
    out->default_text = str_slice(start.script->text, start.offset, token_end(peek(p, -1)));
    out->fills_old_rows = take(p, "WITH VALUES");
    return true;
}

// key = ( "PRIMARY" "KEY" | "UNIQUE" ) [ "CLUSTERED" | "NONCLUSTERED" ] [ keys ]
//       [ "WITH" "(" ... ")" ] filegroup [ "NOT" "ENFORCED" ]
static bool parse_key(Parser *p, Name name, const ColumnDef *column, Statement *table) {
    IndexDef *key = PUSH(p->arena, &table->indexes);
    const Token *first = p->token;
    *key = (IndexDef){.pos = first->pos, .name = name};
    key->kind = take(p, "UNIQUE") ? DEFINES_UNIQUE : DEFINES_PRIMARY_KEY;
    if (key->kind == DEFINES_PRIMARY_KEY) TRY(expect(p, "PRIMARY KEY"));
    take_any(p, "CLUSTERED NONCLUSTERED");
    if (column && !at(p, "(")) {
        APPEND(p->arena, &key->columns, (KeyDef){.column = column->name});
    } else {
        TRY(parse_index_keys(p, true, &key->columns));
    }
    TRY(tsql_parse_with_options(p, &(OptionList){0}) && tsql_skip_filegroup(p));
    key->not_enforced = take(p, "NOT ENFORCED");
    return key->not_enforced ||
           refuse_at(p, first->pos, "a PRIMARY KEY or UNIQUE constraint without NOT ENFORCED");
}

// foreign_key = [ "FOREIGN" "KEY" [ "(" names ")" ] ] "REFERENCES" dotted_name [ "(" names ")" ]
//               { "ON" ( "DELETE" | "UPDATE" ) action } [ "NOT" "ENFORCED" ]
static bool skip_foreign_key(Parser *p) {
    refuse(p, "FOREIGN KEY constraints");
    if (take(p, "FOREIGN KEY") && at(p, "(")) TRY(skip_parentheses(p));
    TRY(expect(p, "REFERENCES") && parse_dotted_name(p, &(Names){0}));
    if (at(p, "(")) TRY(skip_parentheses(p));
    while (take(p, "ON DELETE") || take(p, "ON UPDATE")) {
        TRY(take(p, "NO ACTION") || take(p, "SET NULL") || take(p, "SET DEFAULT") ||
            expect(p, "CASCADE"));
    }
    take(p, "NOT FOR REPLICATION");
    take(p, "NOT ENFORCED");
    return true;
}

static bool at_constraint(const Parser *p) {
    return at_any(p, "CONSTRAINT PRIMARY UNIQUE FOREIGN CHECK DEFAULT");
}

// constraint = [ "CONSTRAINT" name ] ( key | foreign_key | "CHECK" "(" ... ")"
//                                    | "DEFAULT" default [ "FOR" name ] )
// `column` is null for a constraint that stands alone.
static bool parse_constraint(Parser *p, ColumnDef *column, Statement *table) {
    Name name = {0};
    if (take(p, "CONSTRAINT")) TRY(parse_name(p, &name));
    if (at_any(p, "PRIMARY UNIQUE")) return parse_key(p, name, column, table);
    if (at_any(p, "FOREIGN REFERENCES")) return skip_foreign_key(p);
    if (at(p, "CHECK")) {
        TRY(refuse(p, "CHECK constraints") && advance(p));
        take(p, "NOT FOR REPLICATION");
        return skip_parentheses(p);
    }
    bool stands_alone = !column;
    if ((stands_alone && table->kind != STATEMENT_ADD_COLUMNS) || !take(p, "DEFAULT"))
        return unexpected(p, "a constraint");
    if (stands_alone) column = PUSH(p->arena, &table->columns);
    column->default_name = name;
    TRY(tsql_parse_default(p, column));
    if (!stands_alone) return true;
    TRY(expect(p, "FOR") && parse_name(p, &column->name));
    take(p, "WITH VALUES");
    return true;
}

// identity = [ "(" seed "," step ")" ] [ "NOT" "FOR" "REPLICATION" ]
static bool parse_identity(Parser *p, Identity *out) {
    *out = (Identity){1, 1};
    if (take(p, "(")) {
        TRY(parse_whole_number(p, &out->seed) && expect(p, ",") &&
            parse_whole_number(p, &out->step));
        if (!out->step)
            return FAIL(p->diag, E_INVALID, peek(p, -1)->pos,
                        "the step of an IDENTITY cannot be 0");
        TRY(expect(p, ")"));
    }
    take(p, "NOT FOR REPLICATION");
    return true;
}

static bool parse_collation(Parser *p, Type *type) {
    Name name;
    TRY(parse_name(p, &name));
    if (type->kind != TYPE_STRING)
        return p->refusal->text.len ||
               FAIL(p->diag, E_INVALID, name.pos, "only a string can have a collation");
    return collation_find(name.text, &type->collation) ||
           refuse_at(p, name.pos,
                     str_format(p->arena, "the collation %.*s", STR_ARG(name.text)).ptr);
}

// Moves past one property that tarn lacks, if the cursor is at one.
static bool skip_refused_property(Parser *p) {
    static const Refusal properties[] = {{"MASKED WITH", "data masks"},
                                         {"ENCRYPTED WITH", "column encryption"},
                                         {"GENERATED ALWAYS AS", "generated columns"},
                                         {"FILESTREAM", NULL},
                                         {"HIDDEN", "hidden columns"},
                                         {0}};
    TRY(refuse_any(p, properties));
    if (take(p, "MASKED WITH") || take(p, "ENCRYPTED WITH")) return skip_parentheses(p);
    if (take(p, "GENERATED ALWAYS AS"))
        return parse_name(p, &(Name){0}) && (take(p, "START") || expect(p, "END"));
    take_any(p, "FILESTREAM HIDDEN SPARSE ROWGUIDCOL PERSISTED");
    return true;
}

// inline_index = "INDEX" name index_kind [ keys ] index_options
// `column` is null for an index that stands alone.
static bool parse_inline_index(Parser *p, const ColumnDef *column, Statement *table) {
    IndexDef index = {.pos = advance(p)->pos, .kind = DEFINES_INDEX};
    TRY(parse_name(p, &index.name));
    StorageDef storage = tsql_take_index_kind(p);
    if (column && !at(p, "(")) {
        APPEND(p->arena, &index.columns, (KeyDef){.column = column->name});
    } else if (storage != STORAGE_COLUMNSTORE || take(p, "ORDER")) {
        TRY(parse_index_keys(p, true, &index.columns));
    }
    tsql_add_index(p, index, storage, table);
    return tsql_parse_index_options(p, &(OptionList){0});
}

// property = [ "NOT" ] "NULL" | "COLLATE" name | "IDENTITY" identity | constraint | inline_index
//          | field
// Takes nothing if there is none.
static bool parse_property(Parser *p, ColumnDef *column, Statement *table) {
    if (at(p, "NULL") || at(p, "NOT NULL")) {
        column->type.nullable = !take(p, "NOT");
        return expect(p, "NULL");
    }
    if (take(p, "COLLATE")) return parse_collation(p, &column->type);
    if (table->kind == STATEMENT_ALTER_COLUMN) return skip_refused_property(p);
    if (at(p, "INDEX") && table->kind == STATEMENT_CREATE_TABLE)
        return parse_inline_index(p, column, table);
    if (take(p, "IDENTITY")) {
        column->type.nullable = false;
        return parse_identity(p, &column->identity);
    }
    if (at_constraint(p) || at(p, "REFERENCES")) return parse_constraint(p, column, table);
    if (take(p, "WITH VALUES")) return column->fills_old_rows = true;
    if (p->token->value && table->kind == STATEMENT_CREATE_EXTERNAL && !column->field)
        return tsql_parse_constant(p, &column->field);
    return skip_refused_property(p);
}

// column = name ( type | "AS" expression ) { property }
bool tsql_parse_column(Parser *p, Statement *out) {
    ColumnDef *column = PUSH(p->arena, &out->columns);
    TRY(check_column_count(out->columns.count, p->token->pos, p->diag));
    TRY(parse_name(p, &column->name));
    if (at(p, "AS")) {
        TRY(refuse(p, "computed columns") && advance(p) && parse_expression(p, &(Node *){0}));
    } else {
        TRY(tsql_parse_declared_type(p, &column->type));
    }
    column->type.nullable = true;
    for (const Token *before = NULL; before != p->token;) {
        before = p->token;
        TRY(parse_property(p, column, out));
    }
    return true;
}

// table_element = column | constraint | inline_index | "PERIOD" "FOR" "SYSTEM_TIME" "(" ... ")"
bool tsql_parse_table_element(Parser *p, Statement *out) {
    if (at_constraint(p)) return parse_constraint(p, NULL, out);
    if (at(p, "INDEX") && out->kind == STATEMENT_CREATE_TABLE)
        return parse_inline_index(p, NULL, out);
    if (!at(p, "PERIOD FOR")) return tsql_parse_column(p, out);
    return refuse(p, "temporal tables") && expect(p, "PERIOD FOR SYSTEM_TIME") &&
           skip_parentheses(p);
}

// table_columns = "(" names ")" | "(" table_element { "," table_element } [ "," ] ")"
bool tsql_parse_table_columns(Parser *p, Statement *out) {
    if (at_any_ahead(p, 2, ", )")) return parse_names_in_parentheses(p, &out->column_names);
    TRY(expect(p, "("));
    do {
        TRY(tsql_parse_table_element(p, out));
    } while (take(p, ",") && !at(p, ")"));
    return take(p, ")") || unexpected(p, "',' or ')'");
}

// file_columns = "(" column [ "AS" "JSON" ] { "," ... } ")"
bool tsql_parse_file_columns(Parser *p, ColumnDefs *out) {
    Statement table = {.kind = STATEMENT_CREATE_EXTERNAL};
    TRY(expect(p, "("));
    do {
        TRY(tsql_parse_column(p, &table));
        table.columns.items[table.columns.count - 1].as_json = take(p, "AS JSON");
    } while (take(p, ","));
    *out = table.columns;
    return take(p, ")") || unexpected(p, "',' or ')'");
}
