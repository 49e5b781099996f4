// Views, procedures and functions, and EXEC.
#include "tsql/parse/rules.h"
#include "tsql/parse/secrets.h"

static bool check_first(Parser *p, const Statement *statement) {
    if (batch_of(p)->is_first) return true;
    Str words =
        str_slice(statement->pos.script->text, statement->pos.offset, token_end(peek(p, -1)));
    diag_set(p->diag, E_NOT_FIRST_IN_BATCH, statement->pos,
             "%.*s must be the first statement in its batch", STR_ARG(words));
    diag_hint(p->diag, "Put GO on a line before it, or run it by EXEC('...').");
    return false;
}

// module_option = option | "RETURNS" "NULL" "ON" "NULL" "INPUT" | "CALLED" "ON" "NULL" "INPUT"
//               | "EXECUTE" "AS" ( name | string )
static bool parse_module_option(Parser *p, OptionList *out) {
    static const char null_input[] = "RETURNS NULL ON NULL INPUT";
    Pos pos = p->token->pos;
    if (take(p, null_input)) {
        APPEND(p->arena, out, (Option){.name = {STR("RETURNS NULL ON NULL INPUT"), pos}});
        return true;
    }
    if (take(p, "CALLED")) return expect(p, "ON NULL INPUT");
    if (at(p, "ENCRYPTION")) refuse(p, "WITH ENCRYPTION");
    if (!at_any(p, "EXEC EXECUTE")) {
        if (!at_any(p,
                    "ENCRYPTION INLINE NATIVE_COMPILATION RECOMPILE SCHEMABINDING VIEW_METADATA"))
            return FAIL(p->diag, E_SYNTAX, pos,
                        "expected an option such as SCHEMABINDING or RECOMPILE");
        return tsql_parse_option(p, PUSH(p->arena, out));
    }
    if (!at_ahead(p, 2, "CALLER")) refuse(p, "EXECUTE AS");
    return advance(p) && expect(p, "AS") && tsql_parse_constant(p, &(Node *){0});
}

static bool parse_module_options(Parser *p, Statement *out) {
    if (!take(p, "WITH")) return true;
    do {
        TRY(parse_module_option(p, &out->options));
    } while (take(p, ","));
    return true;
}

// view = [ "(" names ")" ] module_options "AS" query [ "WITH" "CHECK" "OPTION" ]
static bool parse_view(Parser *p, Statement *out) {
    if (at(p, "(")) TRY(parse_names_in_parentheses(p, &out->column_names));
    TRY(parse_module_options(p, out) && expect(p, "AS") && tsql_parse_query(p, &out->query));
    return !at(p, "WITH CHECK") ||
           (refuse(p, "WITH CHECK OPTION") && expect(p, "WITH CHECK OPTION"));
}

static bool parse_parameter_list(Parser *p, Statement *out) {
    return expect(p, "(") && (at(p, ")") || tsql_parse_parameters(p, &out->parameters)) &&
           expect(p, ")");
}

// procedure = [ parameters | "(" [ parameters ] ")" ] module_options "AS" statements
static bool parse_procedure(Parser *p, Statement *out) {
    if (at(p, "(")) {
        TRY(parse_parameter_list(p, out));
    } else if (p->token->kind == TOKEN_VARIABLE) {
        TRY(tsql_parse_parameters(p, &out->parameters));
    }
    TRY(parse_module_options(p, out) && expect(p, "AS"));
    if (at(p, "EXTERNAL NAME")) return tsql_skip_refused(p, "procedures in assemblies");
    return tsql_parse_statements(p, &out->body);
}

// function = "(" [ parameters ] ")" "RETURNS" ( "TABLE" module_options [ "AS" ] "RETURN" query
//          | ( type | variable "TABLE" "(" ... ")" ) module_options [ "AS" ] "BEGIN" block )
static bool parse_function(Parser *p, Statement *out) {
    TRY(parse_parameter_list(p, out) && expect(p, "RETURNS"));
    bool is_inline = take(p, "TABLE");
    if (p->token->kind == TOKEN_VARIABLE) {
        refuse(p, "multi-statement table-valued functions");
        TRY(tsql_declare_variable(p, token_name(advance(p))) && expect(p, "TABLE") &&
            skip_parentheses(p));
    } else if (!is_inline) {
        TRY(tsql_parse_declared_type(p, &out->type));
        out->type.nullable = true;
    }
    TRY(parse_module_options(p, out));
    take(p, "AS");
    if (at(p, "EXTERNAL NAME")) return tsql_skip_refused(p, "functions in assemblies");
    if (is_inline) return expect(p, "RETURN") && tsql_parse_query(p, &out->query);
    return expect(p, "BEGIN") && tsql_parse_block(p, out);
}

// module = dotted_name ( view | procedure | function ), which is all of its batch
bool tsql_parse_module(Parser *p, Statement *out) {
    TRY(check_first(p, out) && parse_dotted_name(p, &out->name));
    batch_of(p)->module = out;
    out->text = tsql_hide_secrets(p->arena, out->pos.script->text, SECRETS_CERTAIN);
    TRY((out->object == OBJECT_VIEW        ? parse_view
         : out->object == OBJECT_PROCEDURE ? parse_procedure
                                           : parse_function)(p, out));
    while (take(p, ";")) continue;
    if (p->token->kind == TOKEN_END) return true;
    report_unexpected(p, "the end of the batch");
    if (!p->diag->hint[0] && !at(p, "END") && tsql_at_statement_end(p))
        diag_hint(p->diag, "Put GO on a line before it.");
    return false;
}

// materialized_view = dotted_name [ "(" names ")" ] [ "WITH" "(" ... ")" ] "AS" query
//                   | dotted_name ( "REBUILD" | "DISABLE" ), after ALTER
bool tsql_parse_materialized_view(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name));
    if (out->mode == CREATE_ALTER) {
        out->kind = STATEMENT_IGNORED;
        return take(p, "DISABLE") || expect(p, "REBUILD");
    }
    if (at(p, "(")) TRY(parse_names_in_parentheses(p, &out->column_names));
    TRY((!take(p, "WITH") || skip_parentheses(p)) && expect(p, "AS") &&
        tsql_parse_query(p, &out->query));
    Str text = str_slice(out->pos.script->text, out->pos.offset, token_end(peek(p, -1)));
    out->text = tsql_hide_secrets(p->arena, text, SECRETS_CERTAIN);
    return true;
}

bool tsql_parse_trigger(Parser *p, Statement *out) {
    TRY(check_first(p, out) && refuse(p, "triggers"));
    p->token = p->last;
    return true;
}

// argument = [ variable "=" ] constant [ "OUT" | "OUTPUT" ]
static bool parse_argument(Parser *p, Argument *out) {
    if (p->token->kind == TOKEN_VARIABLE && at_ahead(p, 1, "=")) {
        out->name = token_name(advance(p));
        advance(p);
    }
    TRY(tsql_parse_constant(p, &out->value));
    out->output = take_any(p, "OUT OUTPUT");
    return !out->output ||
           (out->value->kind == NODE_VARIABLE &&
            !str_starts_with(out->value->name.text, STR("@@"))) ||
           FAIL_AS(179, p->diag, E_SYNTAX, out->value->pos, "only a variable can take OUTPUT");
}

// execute_text = "(" operand { "+" operand } [ "," ... ] ")" [ "AS" ... | "AT" ... ]
static bool parse_execute_text(Parser *p, Statement *out) {
    out->kind = STATEMENT_EXECUTE_TEXT;
    TRY(expect(p, "("));
    do {
        TRY(tsql_parse_operand(p, PUSH(p->arena, &out->values)));
    } while (take(p, "+"));
    TRY(expect(p, ")"));
    if (at(p, "AS")) return tsql_skip_refused(p, "EXECUTE AS");
    return !at(p, "AT") || tsql_skip_refused(p, "EXECUTE on another server");
}

// execute_call = [ variable "=" ] ( dotted_name | variable ) [ argument { "," argument } ]
static bool parse_execute_call(Parser *p, Statement *out) {
    if (at_ahead(p, 1, "=")) TRY(tsql_parse_variable(p, &out->alias) && expect(p, "="));
    while (take(p, ".")) continue;  // Bulk copiers write ..sp_tablecollations_100.
    TRY(p->token->kind == TOKEN_VARIABLE ? tsql_parse_constant(p, &out->value)
                                         : parse_dotted_name(p, &out->name));
    if (at(p, "WITH") || tsql_at_statement_end(p)) return true;
    do {
        TRY(parse_argument(p, PUSH(p->arena, &out->arguments)));
    } while (take(p, ","));
    return true;
}

// execute = ( execute_text | execute_call ) [ "WITH" ( "RECOMPILE" | "RESULT" "SETS" ... ) ]
bool tsql_parse_execute(Parser *p, Statement *out) {
    if (at(p, "AS")) {
        TRY(refuse(p, "EXECUTE AS") && advance(p));
        return tsql_skip_refused(p, "EXECUTE AS");
    }
    TRY(at(p, "(") ? parse_execute_text(p, out) : parse_execute_call(p, out));
    if (take(p, "WITH RECOMPILE") || take(p, "WITH RESULT SETS UNDEFINED")) return true;
    return !at(p, "WITH RESULT SETS") || tsql_skip_refused(p, "WITH RESULT SETS");
}
