// Views, functions, procedures, table types and packages.
#include "usql/parse/rules.h"

static const struct {
    const char *word;
    ObjectKind object;
} kinds[] = {
    {"VIEW", OBJECT_VIEW},      {"FUNCTION", OBJECT_FUNCTION}, {"PROCEDURE", OBJECT_PROCEDURE},
    {"PROC", OBJECT_PROCEDURE}, {"TYPE", OBJECT_TYPE},         {"PACKAGE", OBJECT_PACKAGE},
};

// table = "TABLE" "(" column_defs ")"
static bool parse_table(Parser *p, ColumnDefs *out) {
    return expect(p, "TABLE (") && usql_parse_column_defs(p, out) &&
           (take(p, ")") || unexpected(p, "',' or ')'"));
}

static bool parse_parameter_name(Parser *p, Parameter *out) {
    if (p->token->kind != TOKEN_VARIABLE) return unexpected(p, "a variable, such as @name");
    out->name = token_name(advance(p));
    return true;
}

// table_type = table | object_name
static bool parse_table_type(Parser *p, Parameter *out) {
    return at(p, "TABLE") ? parse_table(p, &out->columns)
                          : usql_parse_object_name(p, &out->table_type);
}

// parameter = variable ( type [ "=" expression ] | table_type )
static bool parse_parameter(Parser *p, Parameter *out) {
    TRY(parse_parameter_name(p, out));
    ptrdiff_t length = usql_type_length(p, 0);
    if (!usql_at_plain_type(p) && length == usql_name_length(p, 0) && !at_ahead(p, length, "=")) {
        return parse_table_type(p, out);
    }
    TRY(usql_parse_type(p, &out->type, &out->written));
    return !take(p, "=") || parse_expression(p, &out->default_value);
}

// parameters = "(" [ parameter { "," parameter } ] ")"
static bool parse_parameters(Parser *p, Parameters *out) {
    TRY(expect(p, "("));
    if (take(p, ")")) return true;
    do {
        TRY(parse_parameter(p, PUSH(p->arena, out)));
    } while (take(p, ","));
    return take(p, ")") || unexpected(p, "',' or ')'");
}

// returns = "RETURNS" ( returned | "(" returned { "," returned } ")" )
// returned = variable [ table_type ]
static bool parse_returns(Parser *p, Parameters *out) {
    TRY(expect(p, "RETURNS"));
    bool is_list = take(p, "(");
    do {
        Parameter *returned = PUSH(p->arena, out);
        TRY(parse_parameter_name(p, returned));
        if (!at_any(p, "AS BEGIN , )")) TRY(parse_table_type(p, returned));
    } while (is_list && take(p, ","));
    return !is_list || expect(p, ")");
}

// code = [ parameters ] [ returns ] [ "AS" ] "BEGIN" statements "END"
static bool parse_code(Parser *p, Statement *out) {
    if (!at_any(p, "AS BEGIN RETURNS")) TRY(parse_parameters(p, &out->parameters));
    if (out->object == OBJECT_FUNCTION) TRY(parse_returns(p, &out->returns));
    take(p, "AS");
    const Statement *outer = job_of(p)->definition;
    job_of(p)->definition = out;
    TRY(expect(p, "BEGIN") && parser_enter(p) && usql_parse_statements(p, &out->body));
    parser_leave(p);
    job_of(p)->definition = outer;
    return expect(p, "END");
}

// meaning = "AS" query | "AS" table | code
static bool parse_meaning(Parser *p, Statement *out) {
    if (out->object == OBJECT_VIEW) return expect(p, "AS") && usql_parse_query(p, &out->query);
    if (out->object == OBJECT_TYPE) return expect(p, "AS") && parse_table(p, &out->columns);
    return parse_code(p, out);
}

bool usql_at_definition(const Parser *p) {
    TRY(at_any(p, "CREATE DECLARE DROP"));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (at_ahead(p, 1, kinds[i].word)) return true;
    }
    return false;
}

// definition = "CREATE" kind [ "IF" "NOT" "EXISTS" ] dotted_name meaning
//            | "DECLARE" kind variable meaning | "DROP" kind [ "IF" "EXISTS" ] dotted_name
bool usql_parse_definition(Parser *p, Statement *out) {
    bool declares = at(p, "DECLARE"), drops = at(p, "DROP");
    advance(p);
    size_t kind = 0;
    while (!take(p, kinds[kind].word)) kind++;
    out->object = kinds[kind].object;
    out->kind = drops ? STATEMENT_DROP_OBJECT : STATEMENT_DEFINE;
    if (declares) {
        if (p->token->kind != TOKEN_VARIABLE) return unexpected(p, "a variable, such as @name");
        APPEND(p->arena, &out->name, token_name(advance(p)));
    } else {
        out->lenient = take(p, drops ? "IF EXISTS" : "IF NOT EXISTS");
        TRY(parse_dotted_name(p, &out->name));
    }
    TRY(drops || parse_meaning(p, out));
    out->text = str_slice(out->pos.script->text, out->pos.offset, token_end(peek(p, -1)));
    return true;
}
