// Control flow, errors and transactions.
#include "tsql/parse/rules.h"

static bool parse_body(Parser *p, Statements *out) {
    return tsql_parse_statement(p, PUSH(p->arena, out));
}

// block = statements "END"
bool tsql_parse_block(Parser *p, Statement *out) {
    const Token *begin = peek(p, -1);
    if (tsql_parse_statements(p, &out->body) && expect(p, "END")) return true;
    if (p->token->kind == TOKEN_END && p->diag->code == E_SYNTAX && !p->diag->hint[0]) {
        diag_hint(p->diag,
                  "The BEGIN on line %d is still open. GO ends a batch, even inside a block.",
                  pos_locate(begin->pos).line);
    }
    return false;
}

// A condition that tarn cannot compute fails only if the branches before it were not taken.
static bool parse_condition(Parser *p, Branch *out, Name *refusal) {
    Name *outer = p->refusal;
    p->refusal = refusal;
    bool ok = parse_expression(p, &out->condition);
    p->refusal = outer;
    return ok;
}

static bool take_else(Parser *p) {
    while (at(p, "; ;") || at(p, "; ELSE")) advance(p);
    return take(p, "ELSE");
}

// if = expression statement { "ELSE" "IF" expression statement } [ "ELSE" statement ]
bool tsql_parse_if(Parser *p, Statement *out) {
    Name refusal = {0};
    bool has_else;
    do {
        Branch branch = {0};
        TRY(parse_condition(p, &branch, &refusal) && parse_body(p, &branch.body));
        if (!refusal.text.len) APPEND(p->arena, &out->branches, branch);
        has_else = take_else(p);
    } while (has_else && take(p, "IF"));
    Branch otherwise = {0};
    if (has_else) TRY(parse_body(p, &otherwise.body));
    if (refusal.text.len) {
        Statement refused = {.kind = STATEMENT_REFUSED, .pos = refusal.pos, .refusal = refusal};
        otherwise.body = (Statements){CLONE(p->arena, refused), 1, 1};
    }
    if (otherwise.body.count) APPEND(p->arena, &out->branches, otherwise);
    return true;
}

// while = expression statement
bool tsql_parse_while(Parser *p, Statement *out) {
    batch_of(p)->loops++;
    TRY(parse_expression(p, &out->value) && parse_body(p, &out->body));
    batch_of(p)->loops--;
    return true;
}

// BREAK or CONTINUE.
bool tsql_parse_jump(Parser *p, Statement *out) {
    enum { CONTINUE_NUMBER = 136 };
    if (batch_of(p)->loops) return true;
    diag_set(p->diag, E_OUTSIDE_LOOP, out->pos, "cannot use %.*s outside a WHILE",
             STR_ARG(peek(p, -1)->text));
    if (out->kind == STATEMENT_CONTINUE) p->diag->number = CONTINUE_NUMBER;
    return false;
}

// return = [ expression ]
bool tsql_parse_return(Parser *p, Statement *out) {
    const Statement *module = batch_of(p)->module;
    bool needs_value =
        module && module->object == OBJECT_FUNCTION && module->type.kind != TYPE_NULL;
    if (tsql_at_statement_end(p) && !needs_value) return true;
    return parse_expression(p, &out->value) &&
           (module || FAIL(p->diag, E_RETURN_VALUE, out->pos,
                           "only a procedure or function can RETURN a value"));
}

// try = statements "END" "TRY" "BEGIN" "CATCH" statements "END" "CATCH"
bool tsql_parse_try(Parser *p, Statement *out) {
    TRY(tsql_parse_statements(p, &out->body) && expect(p, "END TRY"));
    take(p, ";");
    return expect(p, "BEGIN CATCH") && tsql_parse_statements(p, &out->handler) &&
           expect(p, "END CATCH");
}

// throw = [ number "," message "," state ]
bool tsql_parse_throw(Parser *p, Statement *out) {
    if (tsql_at_statement_end(p)) return true;
    return parse_expressions(p, &out->values) &&
           (out->values.count == 3 ||
            FAIL(p->diag, E_SYNTAX, out->pos, "THROW takes a number, a message and a state"));
}

// raiserror = "(" message "," severity "," state { "," argument } ")" [ "WITH" options ]
bool tsql_parse_raiserror(Parser *p, Statement *out) {
    TRY(expect(p, "(") && parse_expressions(p, &out->values));
    if (out->values.count < 3) return unexpected(p, "',' and then a severity and a state");
    return expect(p, ")") && tsql_parse_with_options(p, &out->options);
}

bool tsql_parse_print(Parser *p, Statement *out) { return parse_expression(p, &out->value); }

// waitfor = ( "DELAY" | "TIME" ) constant
bool tsql_parse_waitfor(Parser *p, Statement *out) {
    if (at(p, "TIME")) return tsql_skip_refused(p, "WAITFOR TIME");
    return expect(p, "DELAY") && tsql_parse_constant(p, &out->value);
}

// transaction = [ "WORK" | ( "TRAN" | "TRANSACTION" ) [ name | variable ] [ "WITH" "MARK" [ string
// ] ] ] A name can only be the transaction's own, since savepoints are refused.
bool tsql_parse_transaction(Parser *p, Statement *out) {
    if (take(p, "WORK")) return true;
    if (out->kind != STATEMENT_BEGIN_TRANSACTION && !take_any(p, "TRAN TRANSACTION")) return true;
    if (p->token->kind == TOKEN_VARIABLE) {
        TRY(tsql_parse_variable(p, &(Name){0}));
    } else if (tsql_at_name(p)) {
        advance(p);
    }
    if (take(p, "WITH MARK") && token_is_string(p->token)) advance(p);
    return true;
}

// explain = [ "WITH_RECOMMENDATIONS" ] statement
bool tsql_parse_explain(Parser *p, Statement *out) {
    take(p, "WITH_RECOMMENDATIONS");
    TRY(parse_body(p, &out->body));
    out->refusal = out->body.items[0].refusal;
    return true;
}
