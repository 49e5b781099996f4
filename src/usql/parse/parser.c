// U-SQL's statements.
#include "usql/parse/parser.h"

#include "usql/parse/rules.h"

static bool parse_variable(Parser *p, TokenKind kind, const char *wanted, Statement *out) {
    if (p->token->kind != kind) return unexpected(p, wanted);
    APPEND(p->arena, &out->name, token_name(advance(p)));
    return true;
}

// declare = [ "EXTERNAL" ] [ "CONST" ] variable [ type ] "=" expression
static bool parse_declare(Parser *p, Statement *out) {
    out->external = take(p, "EXTERNAL");
    out->constant = take(p, "CONST");
    bool is_system = p->token->kind == TOKEN_SYSTEM_VARIABLE;
    if (is_system) TRY(refuse(p, "declaring system variables"));
    TRY(parse_variable(p, is_system ? TOKEN_SYSTEM_VARIABLE : TOKEN_VARIABLE,
                       "a variable, such as @name", out));
    if (p->token->kind == TOKEN_WORD) TRY(usql_parse_type(p, &out->type, &out->written));
    return expect(p, "=") && parse_expression(p, &out->value);
}

// assignment = variable "=" query
static bool parse_assignment(Parser *p, Statement *out) {
    TRY(parse_variable(p, TOKEN_VARIABLE, "a variable", out));
    return expect(p, "=") && usql_parse_query(p, &out->query);
}

// assign_many = "(" variable { "," variable } ")" "=" call
static bool parse_assign_many(Parser *p, Statement *out) {
    do {
        if (p->token->kind != TOKEN_VARIABLE) return unexpected(p, "a variable");
        APPEND(p->arena, &out->column_names, token_name(advance(p)));
    } while (take(p, ","));
    TRY(expect(p, ") =") && usql_parse_rowset(p, &out->query));
    return out->query->kind == QUERY_CALL ||
           FAIL(p->diag, E_SYNTAX, out->query->pos, "only a function gives several rowsets");
}

// call = object_name module_arguments
static bool parse_call(Parser *p, Statement *out) {
    return usql_parse_object_name(p, &out->name) && usql_parse_module_arguments(p, &out->values);
}

// import = dotted_name [ module_arguments ] [ "AS" name ]
static bool parse_import(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (at(p, "(")) TRY(usql_parse_module_arguments(p, &out->values));
    return !take(p, "AS") || parse_name(p, &out->alias);
}

// export = "ASSEMBLY" reference | "SYSTEM" "ASSEMBLY" system_reference | declare
static bool parse_export(Parser *p, Statement *out) {
    const Statement *definition = job_of(p)->definition;
    if (!definition || definition->object != OBJECT_PACKAGE) {
        return FAIL(p->diag, E_SYNTAX, out->pos, "EXPORT can stand only in a package");
    }
    if (take(p, "ASSEMBLY")) return usql_parse_reference(p, out);
    if (take(p, "SYSTEM ASSEMBLY")) return usql_parse_system_reference(p, out);
    out->exported = true;
    return parse_declare(p, out);
}

static bool parse_return(Parser *p, Statement *out) {
    return job_of(p)->definition ||
           FAIL(p->diag, E_SYNTAX, out->pos, "RETURN can stand only in a function or procedure");
}

// raise = ( "ERROR" | "WARNING" ) expression
static bool parse_raise(Parser *p, Statement *out) {
    out->lenient = at(p, "WARNING");
    TRY(take_any(p, "ERROR WARNING") || unexpected(p, "ERROR or WARNING"));
    return parse_expression(p, &out->value);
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
    return !at(p, "<") || (refuse(p, "aliases of generic types") &&
                           usql_parse_type_arguments(p, &(WrittenTypes){0}));
}

// if = branch { "ELSEIF" branch } [ "ELSE" statements ] "END"
// branch = expression "THEN" statements
static bool parse_if(Parser *p, Statement *out) {
    TRY(parser_enter(p));
    do {
        Branch *branch = PUSH(p->arena, &out->branches);
        TRY(parse_expression(p, &branch->condition) && expect(p, "THEN"));
        TRY(usql_parse_statements(p, &branch->body));
    } while (take(p, "ELSEIF"));
    if (take(p, "ELSE")) TRY(usql_parse_statements(p, &PUSH(p->arena, &out->branches)->body));
    parser_leave(p);
    return expect(p, "END");
}

// output = rowset "TO" expression [ ordering ] [ "EXPIRATION" expression ] "USING" expression
static bool parse_output(Parser *p, Statement *out) {
    TRY(usql_parse_rowset(p, &out->query) && expect(p, "TO") && parse_expression(p, &out->value));
    if (at(p, "ORDER")) TRY(parse_ordering(p, &out->ordering));
    if (at(p, "EXPIRATION")) {
        TRY(refuse(p, "EXPIRATION") && advance(p) && parse_expression(p, &(Node *){NULL}));
    }
    return expect(p, "USING") && parse_expression(p, &out->outputter);
}

static bool parse_object(Parser *p, Statement *out) { return parse_dotted_name(p, &out->name); }

static bool parse_database(Parser *p, Statement *out) {
    return parse_name(p, PUSH(p->arena, &out->name));
}

// rename = dotted_name "TO" [ "IF" "NOT" "EXISTS" ] dotted_name
static bool parse_rename(Parser *p, Statement *out) {
    TRY(parse_object(p, out) && expect(p, "TO"));
    take(p, "IF NOT EXISTS");
    return parse_dotted_name(p, &out->target);
}

static bool parse_update_statistics(Parser *p, Statement *out) {
    out->mode = CREATE_ALTER;
    return usql_parse_statistics(p, out);
}

typedef struct {
    const char *phrase;
    StatementKind kind;
    bool (*parse)(Parser *p, Statement *out);
    const char *leniency;  // A phrase that may come next.
} Form;

static const Form forms[] = {
    {"(", STATEMENT_ASSIGN_MANY, parse_assign_many, NULL},
    {"IMPORT PACKAGE", STATEMENT_IMPORT, parse_import, NULL},
    {"EXPORT", STATEMENT_DECLARE, parse_export, NULL},
    {"RETURN", STATEMENT_RETURN, parse_return, NULL},
    {"RAISE", STATEMENT_RAISE, parse_raise, NULL},
    {"DECLARE ASSEMBLY", STATEMENT_REFUSED, usql_parse_create_assembly, NULL},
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
    {"CREATE INDEX", STATEMENT_CREATE_INDEX, usql_parse_create_index, NULL},
    {"CREATE STATISTICS", STATEMENT_STATISTICS, usql_parse_statistics, "IF NOT EXISTS"},
    {"UPDATE STATISTICS", STATEMENT_STATISTICS, parse_update_statistics, "IF EXISTS"},
    {"DROP STATISTICS", STATEMENT_STATISTICS, usql_parse_statistics, "IF EXISTS"},
    {"DROP DATABASE", STATEMENT_DROP_DATABASE, parse_database, "IF EXISTS"},
    {"DROP SCHEMA", STATEMENT_DROP_SCHEMA, parse_object, "IF EXISTS"},
    {"DROP TABLE", STATEMENT_DROP_TABLE, parse_object, "IF EXISTS"},
    {"ALTER TABLE", STATEMENT_REBUILD, usql_parse_alter_table, NULL},
    {"TRUNCATE TABLE", STATEMENT_TRUNCATE, usql_parse_truncate, NULL},
    {"REFERENCE ASSEMBLY", STATEMENT_REFUSED, usql_parse_reference, NULL},
    {"REFERENCE SYSTEM ASSEMBLY", STATEMENT_IGNORED, usql_parse_system_reference, NULL},
    {"CREATE ASSEMBLY", STATEMENT_REFUSED, usql_parse_create_assembly, "IF NOT EXISTS"},
    {"DROP ASSEMBLY", STATEMENT_REFUSED, usql_parse_reference, "IF EXISTS"},
    {"DEPLOY RESOURCE", STATEMENT_DEPLOY, usql_parse_deploy, NULL},
    {"CREATE EXTERNAL TABLE", STATEMENT_REFUSED, usql_parse_external_table, "IF NOT EXISTS"},
    {"CREATE DATA SOURCE", STATEMENT_REFUSED, usql_parse_connection, "IF NOT EXISTS"},
    {"ALTER DATA SOURCE", STATEMENT_REFUSED, usql_parse_connection, NULL},
    {"DROP DATA SOURCE", STATEMENT_REFUSED, usql_parse_connection, "IF EXISTS"},
    {"CREATE CREDENTIAL", STATEMENT_REFUSED, usql_parse_connection, "IF NOT EXISTS"},
    {"ALTER CREDENTIAL", STATEMENT_REFUSED, usql_parse_connection, NULL},
    {"DROP CREDENTIAL", STATEMENT_REFUSED, usql_parse_connection, "IF EXISTS"},
    {"DROP INDEX", STATEMENT_REFUSED, usql_parse_statistics, "IF EXISTS"},
    {"RENAME TABLE", STATEMENT_REFUSED, parse_rename, "IF EXISTS"},
};

// A keyword in the wrong case names a procedure only if all the rest fits.
static bool at_call(const Parser *p) {
    enum { MOST_NAME_TOKENS = 5 };
    if (p->token->kind == TOKEN_VARIABLE) return at_ahead(p, 1, "(");
    ptrdiff_t end = 0;
    while (end < MOST_NAME_TOKENS && (token_is_name(peek(p, end)) || at_ahead(p, end, "."))) {
        if (token_is_name(peek(p, end++)) && !at_ahead(p, end, ".")) break;
    }
    return end && at_ahead(p, end, "(") &&
           (!usql_is_keyword(p->token->text, true) ||
            at_ahead(p, end + (ptrdiff_t)peek(p, end)->span + 1, ";"));
}

static bool reject_statement(Parser *p) {
    if (take_any(p, "CREATE DROP")) return unexpected(p, "a kind of object, such as TABLE or VIEW");
    if (take_any(p, "ALTER TRUNCATE")) return unexpected(p, "'TABLE'");
    report_unexpected(p, "a statement");
    if (at_any(p, "SELECT EXTRACT")) {
        diag_hint(p->diag, "Name the query, as in '@rows = %.*s ...;', and then OUTPUT it.",
                  STR_ARG(p->token->text));
    }
    return false;
}

static bool parse_form(Parser *p, const Form *form, Statement *out) {
    out->kind = form->kind;
    out->lenient = form->leniency && take(p, form->leniency);
    TRY(form->parse(p, out));
    return out->kind != STATEMENT_REFUSED || out->refusal.text.len ||
           refuse_at(p, out->pos, form->phrase);
}

static bool parse_statement(Parser *p, Statement *out) {
    if (usql_at_definition(p)) return usql_parse_definition(p, out);
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (take(p, form->phrase)) return parse_form(p, form, out);
    }
    out->kind = at_call(p) ? STATEMENT_CALL : STATEMENT_ASSIGN;
    if (out->kind == STATEMENT_CALL) return parse_call(p, out);
    return p->token->kind == TOKEN_VARIABLE ? parse_assignment(p, out) : reject_statement(p);
}

// A missing ";" is shown where it belongs, and not at the start of the next statement.
static bool expect_semicolon(Parser *p) {
    if (expect(p, ";")) return true;
    if (p->diag->hint[0] || p->token->kind == TOKEN_ERROR) return false;
    if (p->token->kind == TOKEN_END || p->token->kind == TOKEN_VARIABLE ||
        at_any(p,
               "DECLARE SET IF ELSE ELSEIF END OUTPUT INSERT USE CREATE DROP ALTER TRUNCATE "
               "REFERENCE IMPORT RETURN")) {
        p->diag->pos.offset = token_end(peek(p, -1));
        diag_hint(p->diag, "Every statement ends with a semicolon.");
    }
    return false;
}

// statements = { [ statement query_hints ] ";" }, with no need for a ";" after a block
bool usql_parse_statements(Parser *p, Statements *out) {
    Name *outer_refusal = p->refusal;
    Names *outer_later = p->later_refusals;
    while (p->token->kind != TOKEN_END && !at_any(p, "ELSEIF ELSE END")) {
        if (take(p, ";")) continue;
        Statement *statement = PUSH(p->arena, out);
        statement->pos = p->token->pos;
        p->refusal = &statement->refusal;
        p->later_refusals = &statement->later_refusals;
        p->deepest = p->depth;
        TRY(parse_statement(p, statement) && skip_query_hints(p));
        bool is_block = statement->kind == STATEMENT_IF ||
                        (statement->kind == STATEMENT_DEFINE && statement->body.count);
        if (!is_block) TRY(expect_semicolon(p));
    }
    p->refusal = outer_refusal;
    p->later_refusals = outer_later;
    return true;
}

static bool parse_job(Parser *p) { return usql_parse_statements(p, job_of(p)->statements); }

static const Grammar grammar = {
    .scan = usql_scan,
    .infixes = usql_infixes,
    .query_words = "SELECT EXTRACT VALUES PROCESS REDUCE COMBINE SAMPLE",
    .join_words = "JOIN SEMIJOIN ANTISEMIJOIN",
    .join_hints = "SERIAL PAIR BROADCASTLEFT BROADCASTRIGHT FULLCROSS MERGE HASH LOOP INDEXLOOKUP",
    .operand = usql_parse_operand,
    .simple_query = usql_parse_simple_query,
    .set_options = usql_parse_set_options,
    .query = usql_parse_query,
    .select_item = usql_parse_select_item,
    .source = usql_parse_source,
    .after_source = usql_parse_late_alias,
    .group_by = usql_parse_group_by,
    .explain = usql_explain,
};

bool usql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag) {
    *out = (Statements){0};
    return parse_script(arena, script, &grammar, parse_job, &(JobParse){.statements = out}, diag);
}
