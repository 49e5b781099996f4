// Variables and parameters, which a batch knows from their declaration on; DECLARE and SET.
#include "tsql/parse/rules.h"

bool tsql_declare_variable(Parser *p, Name variable) {
    if (FIND_NAMED(batch_of(p)->variables, variable.text, true)) {
        diag_set(p->diag, E_VARIABLE_TWICE, variable.pos, "the variable %.*s is already declared",
                 STR_ARG(variable.text));
        diag_hint(p->diag, "A variable lives to the end of its batch, whatever the blocks.");
        return false;
    }
    APPEND_NAMED(p->arena, &batch_of(p)->variables, variable.text);
    return true;
}

bool tsql_check_variable(Parser *p, Name variable) {
    if (FIND_NAMED(batch_of(p)->variables, variable.text, true)) return true;
    if (batch_of(p)->undeclared) {
        APPEND(p->arena, batch_of(p)->undeclared, variable);
        return tsql_declare_variable(p, variable);
    }
    diag_set(p->diag, E_UNKNOWN_VARIABLE, variable.pos, "the variable %.*s is not declared",
             STR_ARG(variable.text));
    diag_hint(p->diag,
              "DECLARE it first. It does not outlive GO, and dynamic SQL does not see it.");
    Nearest nearest = {.wanted = variable.text};
    EACH (name, batch_of(p)->variables) nearest_offer(&nearest, *name);
    diag_suggest(p->diag, &nearest);
    return false;
}

static bool parse_variable_name(Parser *p, Name *out) {
    if (p->token->kind != TOKEN_VARIABLE) return unexpected(p, "a variable, such as @name");
    *out = token_name(advance(p));
    return true;
}

bool tsql_parse_variable(Parser *p, Name *out) {
    return parse_variable_name(p, out) && tsql_check_variable(p, *out);
}

// variable_type = [ "AS" ] ( type | "CURSOR" | "TABLE" table_columns )
static bool parse_variable_type(Parser *p, Type *out) {
    take(p, "AS");
    if (at(p, "CURSOR")) return refuse(p, "cursors") && advance(p);
    if (at(p, "TABLE")) return refuse(p, "table variables") && advance(p) && skip_parentheses(p);
    TRY(tsql_parse_declared_type(p, out));
    out->nullable = true;
    return true;
}

// parameters = parameter { "," parameter }
// parameter = variable variable_type [ "VARYING" ] [ "NULL" ] [ "=" constant ]
//             [ "OUT" | "OUTPUT" | "READONLY" ]
bool tsql_parse_parameters(Parser *p, Parameters *out) {
    do {
        Parameter *parameter = PUSH(p->arena, out);
        TRY(parse_variable_name(p, &parameter->name) && parse_variable_type(p, &parameter->type));
        take_any(p, "VARYING NULL");
        if (take(p, "=")) TRY(tsql_parse_constant(p, &parameter->default_value));
        parameter->output = take_any(p, "OUT OUTPUT");
        if (at(p, "READONLY")) TRY(refuse(p, "table-valued parameters") && advance(p));
        TRY(tsql_declare_variable(p, parameter->name));
    } while (take(p, ","));
    return true;
}

// cursor = { word } "FOR" query [ "FOR" ( "READ" "ONLY" | "UPDATE" [ "OF" names ] ) ]
static bool skip_cursor(Parser *p, Statement *out) {
    out->kind = STATEMENT_REFUSED;
    refuse(p, "cursors");
    while (token_is_name(p->token)) advance(p);
    TRY(expect(p, "FOR") && tsql_parse_query(p, &out->query));
    if (take(p, "FOR READ")) return expect(p, "ONLY");
    return !take(p, "FOR UPDATE") || !take(p, "OF") || parse_names(p, &out->column_names);
}

// declaration = variable variable_type [ "=" expression ]
static bool parse_declaration(Parser *p, Statement *out) {
    Name *name = PUSH(p->arena, &out->name);
    TRY(parse_variable_name(p, name) && parse_variable_type(p, &out->type));
    return (!take(p, "=") || parse_expression(p, &out->value)) && tsql_declare_variable(p, *name);
}

// declare = declaration { "," declaration } | name cursor
bool tsql_parse_declare(Parser *p, Statement *out) {
    if (token_is_name(p->token) && at_any_ahead(p, 1, "CURSOR INSENSITIVE SCROLL"))
        return skip_cursor(p, out);
    return tsql_parse_each(p, parse_declaration, out);
}

static bool parse_switch(Parser *p, bool *on) {
    *on = at(p, "ON");
    return take_any(p, "ON OFF") || unexpected(p, "ON or OFF");
}

static bool parse_option_name(Parser *p, Statement *out) {
    return parse_name(p, PUSH(p->arena, &out->name));
}

// set_options = names ( "ON" | "OFF" ) | name constant
static bool parse_set_options(Parser *p, Statement *out) {
    out->kind = STATEMENT_SET_OPTION;
    if (at_ahead(p, 1, "=") || !token_is_name(p->token))
        return unexpected(p, "a variable, such as @name, or an option");
    TRY(tsql_parse_each(p, parse_option_name, out));
    if (!out->body.count && !at_any(p, "ON OFF")) return tsql_parse_constant(p, &out->value);
    bool on;
    TRY(parse_switch(p, &on));
    out->value = tsql_string_node(p, on ? STR("ON") : STR("OFF"), peek(p, -1)->pos);
    EACH (option, out->body) option->value = out->value;
    return true;
}

// isolation_level = "READ" ( "COMMITTED" | "UNCOMMITTED" ) | "REPEATABLE" "READ" | "SNAPSHOT"
//                 | "SERIALIZABLE"
static bool skip_isolation_level(Parser *p) {
    TRY(expect(p, "ISOLATION LEVEL"));
    return take(p, "READ COMMITTED") || take(p, "READ UNCOMMITTED") || take(p, "REPEATABLE READ") ||
           take_any(p, "SNAPSHOT SERIALIZABLE") || unexpected(p, "an isolation level");
}

// statistics = ( "IO" | "TIME" | "PROFILE" | "XML" ) { "," ... } ( "ON" | "OFF" )
static bool skip_statistics(Parser *p) {
    bool gives_rows = false, on;
    do {
        gives_rows |= at_any(p, "PROFILE XML");
        TRY(take_any(p, "IO TIME PROFILE XML") || unexpected(p, "IO, TIME, PROFILE or XML"));
    } while (take(p, ","));
    return parse_switch(p, &on) &&
           (!on || !gives_rows || refuse(p, "SET STATISTICS PROFILE and XML"));
}

// set = variable ( assignment | "=" "CURSOR" cursor ) | "TRANSACTION" isolation_level
//     | "STATISTICS" statistics | "IDENTITY_INSERT" dotted_name ( "ON" | "OFF" ) | set_options
bool tsql_parse_set(Parser *p, Statement *out) {
    if (p->token->kind == TOKEN_VARIABLE) {
        Node *variable = node_named(p, NODE_VARIABLE);
        APPEND(p->arena, &out->name, variable->name);
        TRY(tsql_check_variable(p, variable->name));
        if (at(p, ".")) return tsql_skip_refused(p, "changing a variable by a method");
        return take(p, "= CURSOR") ? skip_cursor(p, out)
                                   : tsql_parse_assignment(p, variable, &out->value);
    }
    out->kind = STATEMENT_IGNORED;
    if (take_any(p, "TRANSACTION TRAN")) return skip_isolation_level(p);
    if (take(p, "STATISTICS")) return skip_statistics(p);
    if (!take(p, "IDENTITY_INSERT")) return parse_set_options(p, out);
    out->kind = STATEMENT_IDENTITY_INSERT;
    return parse_dotted_name(p, &out->name) && parse_switch(p, &out->on);
}
