// U-SQL's statements.
#include "usql/parse/parser.h"

#include "usql/parse/rules.h"

static bool parse_statements(Parser *p, Statements *out);

static bool parse_variable(Parser *p, TokenKind kind, const char *wanted, Statement *out) {
    if (p->token->kind != kind) return unexpected(p, wanted);
    APPEND(p->arena, &out->name, token_name(advance(p)));
    return true;
}

// declare = [ "EXTERNAL" ] [ "CONST" ] variable [ type ] "=" expression
static bool parse_declare(Parser *p, Statement *out) {
    out->external = take(p, "EXTERNAL");
    out->constant = take(p, "CONST");
    if (p->token->kind == TOKEN_SYSTEM_VARIABLE) return refuse(p, "declaring system variables");
    TRY(parse_variable(p, TOKEN_VARIABLE, "a variable, such as @name", out));
    if (p->token->kind == TOKEN_WORD) TRY(usql_parse_type(p, &out->type));
    return expect(p, "=") && parse_expression(p, &out->value);
}

// assignment = variable "=" query
static bool parse_assignment(Parser *p, Statement *out) {
    TRY(parse_variable(p, TOKEN_VARIABLE, "a variable", out));
    if (at(p, "(")) return refuse(p, "calling a procedure");
    return expect(p, "=") && usql_parse_query(p, &out->query);
}

// set_option = system_variable "=" expression
static bool parse_set_option(Parser *p, Statement *out) {
    TRY(parse_variable(p, TOKEN_SYSTEM_VARIABLE, "an option, such as @@FeaturePreviews", out));
    return expect(p, "=") && parse_expression(p, &out->value);
}

// using = [ name "=" ] namespace_name
static bool parse_using(Parser *p, Statement *out) {
    if (at_ahead(p, 1, "=")) TRY(parse_name(p, &out->alias) && expect(p, "="));
    Name name;
    TRY(usql_parse_namespace_name(p, &name));
    APPEND(p->arena, &out->name, name);
    return !at(p, "<") || usql_refuse_generic(p, name);
}

// if = branch { "ELSEIF" branch } [ "ELSE" statements ] "END"
// branch = expression "THEN" statements
static bool parse_if(Parser *p, Statement *out) {
    TRY(parser_enter(p));
    do {
        Branch *branch = PUSH(p->arena, &out->branches);
        TRY(parse_expression(p, &branch->condition) && expect(p, "THEN"));
        TRY(parse_statements(p, &branch->body));
    } while (take(p, "ELSEIF"));
    if (take(p, "ELSE")) TRY(parse_statements(p, &PUSH(p->arena, &out->branches)->body));
    parser_leave(p);
    return expect(p, "END");
}

// output = rowset "TO" expression [ ordering ] "USING" expression
static bool parse_output(Parser *p, Statement *out) {
    TRY(usql_parse_rowset(p, &out->query) && expect(p, "TO") && parse_expression(p, &out->value));
    if (at(p, "ORDER")) TRY(parse_ordering(p, &out->ordering));
    if (at(p, "EXPIRATION")) return refuse(p, "EXPIRATION");
    return expect(p, "USING") && parse_expression(p, &out->outputter) && skip_query_hints(p);
}

static bool parse_object(Parser *p, Statement *out) { return parse_dotted_name(p, &out->name); }

static bool parse_database(Parser *p, Statement *out) {
    return parse_name(p, PUSH(p->arena, &out->name));
}

typedef struct {
    const char *phrase;
    StatementKind kind;
    bool (*parse)(Parser *p, Statement *out);
    const char *leniency;  // A phrase that may come next.
} Form;

static const Form forms[] = {
    {"DECLARE", STATEMENT_DECLARE, parse_declare, NULL},
    {"SET", STATEMENT_SET_OPTION, parse_set_option, NULL},
    {"USING", STATEMENT_USING, parse_using, NULL},
    {"IF", STATEMENT_IF, parse_if, NULL},
    {"OUTPUT", STATEMENT_OUTPUT, parse_output, NULL},
    {"INSERT", STATEMENT_INSERT, usql_parse_insert, NULL},
    {"USE SCHEMA", STATEMENT_USE_SCHEMA, parse_object, NULL},
    {"USE DATABASE", STATEMENT_USE_DATABASE, parse_database, NULL},
    {"USE", STATEMENT_USE_DATABASE, parse_database, NULL},
    {"CREATE DATABASE", STATEMENT_CREATE_DATABASE, parse_database, "IF NOT EXISTS"},
    {"CREATE SCHEMA", STATEMENT_CREATE_SCHEMA, parse_object, "IF NOT EXISTS"},
    {"CREATE TABLE", STATEMENT_CREATE_TABLE, usql_parse_create_table, "IF NOT EXISTS"},
    {"CREATE CLUSTERED INDEX", STATEMENT_CREATE_INDEX, usql_parse_create_index, NULL},
    {"CREATE STATISTICS", STATEMENT_STATISTICS, usql_parse_statistics, "IF NOT EXISTS"},
    {"UPDATE STATISTICS", STATEMENT_STATISTICS, usql_parse_statistics, "IF EXISTS"},
    {"DROP STATISTICS", STATEMENT_STATISTICS, usql_parse_statistics, "IF EXISTS"},
    {"DROP DATABASE", STATEMENT_DROP_DATABASE, parse_database, "IF EXISTS"},
    {"DROP SCHEMA", STATEMENT_DROP_SCHEMA, parse_object, "IF EXISTS"},
    {"DROP TABLE", STATEMENT_DROP_TABLE, parse_object, "IF EXISTS"},
    {"ALTER TABLE", STATEMENT_REBUILD, usql_parse_alter_table, NULL},
    {"TRUNCATE TABLE", STATEMENT_TRUNCATE, usql_parse_truncate, NULL},
};

static bool refuse_statement(Parser *p) {
    static const Refusal refusals[] = {
        {"REFERENCE ASSEMBLY", NULL},
        {"REFERENCE SYSTEM ASSEMBLY", NULL},
        {"CREATE EXTERNAL TABLE", NULL},
        {"CREATE DATA SOURCE", NULL},
        {"ALTER DATA SOURCE", NULL},
        {"DROP DATA SOURCE", NULL},
        {"DROP INDEX", NULL},
        {"DEPLOY RESOURCE", NULL},
        {"IMPORT PACKAGE", NULL},
        {"RENAME TABLE", NULL},
        {"RAISE", NULL},
        {0},
    };
    if (at_any(p, "CREATE DECLARE ALTER DROP") &&
        at_any_ahead(p, 1, "VIEW FUNCTION PROCEDURE PROC TYPE PACKAGE ASSEMBLY CREDENTIAL")) {
        Str what =
            str_format(p->arena, "%.*s %.*s", STR_ARG(p->token->text), STR_ARG(peek(p, 1)->text));
        return refuse(p, what.ptr);
    }
    if (at(p, "(") && peek(p, 1)->kind == TOKEN_VARIABLE)
        return refuse(p, "table-valued functions");
    ptrdiff_t end = 0;
    while (token_is_name(peek(p, end)) || at_ahead(p, end, ".")) {
        if (token_is_name(peek(p, end++)) && !at_ahead(p, end, ".")) break;
    }
    if (end && at_ahead(p, end, "(") && !usql_is_keyword(p->token->text, true)) {
        return refuse(p, "calling a procedure");
    }
    return refuse_any(p, refusals);
}

static bool reject_statement(Parser *p) {
    if (take_any(p, "CREATE DROP")) return unexpected(p, "TABLE, SCHEMA or DATABASE");
    if (take_any(p, "ALTER TRUNCATE")) return unexpected(p, "'TABLE'");
    report_unexpected(p, "a statement");
    if (at_any(p, "SELECT EXTRACT")) {
        diag_hint(p->diag, "Name the query, as in '@rows = %.*s ...;', and then OUTPUT it.",
                  STR_ARG(p->token->text));
    }
    return false;
}

static bool parse_statement(Parser *p, Statement *out) {
    out->pos = p->token->pos;
    if (p->token->kind == TOKEN_VARIABLE) {
        out->kind = STATEMENT_ASSIGN;
        return parse_assignment(p, out);
    }
    TRY(refuse_statement(p));
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (!take(p, form->phrase)) continue;
        out->kind = form->kind;
        out->lenient = form->leniency && take(p, form->leniency);
        return form->parse(p, out);
    }
    return reject_statement(p);
}

// A missing ";" is shown where it belongs, and not at the start of the next statement.
static bool expect_semicolon(Parser *p) {
    if (expect(p, ";")) return true;
    if (p->diag->hint[0] || p->token->kind == TOKEN_ERROR) return false;
    if (p->token->kind == TOKEN_END || p->token->kind == TOKEN_VARIABLE ||
        at_any(p, "DECLARE SET IF ELSE ELSEIF END OUTPUT INSERT USE CREATE DROP ALTER TRUNCATE")) {
        p->diag->pos.offset = token_end(peek(p, -1));
        diag_hint(p->diag, "Every statement ends with a semicolon.");
    }
    return false;
}

// statements = { [ statement ] ";" }
static bool parse_statements(Parser *p, Statements *out) {
    while (p->token->kind != TOKEN_END && !at_any(p, "ELSEIF ELSE END")) {
        if (take(p, ";")) continue;
        Statement *statement = PUSH(p->arena, out);
        TRY(parse_statement(p, statement));
        if (statement->kind != STATEMENT_IF) TRY(expect_semicolon(p));
    }
    return true;
}

static bool parse_job(Parser *p) { return parse_statements(p, p->context); }

static const Grammar grammar = {
    .scan = usql_scan,
    .infixes = usql_infixes,
    .query_words = "SELECT EXTRACT VALUES PROCESS REDUCE COMBINE",
    .join_words = "JOIN SEMIJOIN ANTISEMIJOIN",
    .join_hints = "SERIAL PAIR BROADCASTLEFT BROADCASTRIGHT FULLCROSS MERGE HASH LOOP INDEXLOOKUP",
    .operand = usql_parse_operand,
    .simple_query = usql_parse_simple_query,
    .set_options = usql_parse_set_options,
    .query = usql_parse_query,
    .select_item = usql_parse_select_item,
    .source = usql_parse_source,
    .after_source = usql_refuse_source_operators,
    .group_by = usql_parse_group_by,
    .explain = usql_explain,
};

bool usql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag) {
    *out = (Statements){0};
    return parse_script(arena, script, &grammar, parse_job, out, diag);
}
