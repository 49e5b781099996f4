// Statements in a row, and where one ends, since semicolons are optional.
#include "tsql/parse/rules.h"

bool tsql_starts_line(const Parser *p) {
    size_t from = token_end(peek(p, -1)), to = p->token->pos.offset;
    const char *text = p->token->pos.script->text.ptr;
    return from > to || memchr(text + from, '\n', to - from) ||
           memchr(text + from, '\r', to - from);
}

static bool at_label(const Parser *p) { return token_is_name(p->token) && at_ahead(p, 1, ":"); }

static bool at_common_table(const Parser *p) {
    ptrdiff_t columns = at_ahead(p, 2, "(") ? (ptrdiff_t)peek(p, 2)->span + 1 : 0;
    return at(p, "WITH") && at_ahead(p, 2 + columns, "AS (");
}

// Where a word that is not reserved could be an alias, it starts a statement if it starts a line.
static bool at_unreserved_statement(const Parser *p) {
    if (at(p, "RENAME OBJECT") || at(p, "RENAME DATABASE") || at(p, "ADD SENSITIVITY") ||
        at(p, "ENABLE TRIGGER") || at(p, "DISABLE TRIGGER")) {
        return true;
    }
    const Statement *statement = batch_of(p)->statement;
    return (at(p, "COPY INTO") || at(p, "LOAD INTO") ||
            (at(p, "PUBLISH") && token_is_name(peek(p, 1)) && at_any_ahead(p, 2, ". TO")) ||
            (at_any(p, "THROW EXPLAIN") && !at_any_ahead(p, 1, ", . ) = FROM"))) &&
           (tsql_starts_line(p) || peek(p, 1)->value ||
            (statement && statement->kind >= STATEMENT_BEGIN_TRANSACTION &&
             statement->kind <= STATEMENT_ROLLBACK));
}

bool tsql_at_statement_end(const Parser *p) {
    return p->token == p->last || at_any(p, "; END ELSE") ||
           (p->token->reserved && at_any(p, STATEMENT_WORDS)) || at_common_table(p) ||
           at_label(p) || at_unreserved_statement(p);
}

bool tsql_at_name(const Parser *p) { return token_is_name(p->token) && !tsql_at_statement_end(p); }

Str tsql_text_since(const Parser *p, const Token *first) {
    return str_slice(batch_of(p)->public_text, first->pos.offset, token_end(peek(p, -1)));
}

bool tsql_parse_statement(Parser *p, Statement *out) {
    BatchState *batch = batch_of(p);
    const Token *first = p->token;
    Statement *outer = batch->statement;
    TRY(parser_enter(p));
    out->pos = first->pos;
    batch->is_first = !outer && batch->statements.count == 1;
    batch->statement = out;
    batch->statement_depth = p->deepest = p->depth;
    p->refusal = &out->refusal;
    if (at_label(p)) {
        out->kind = STATEMENT_IGNORED;
        p->token += 2;
    } else {
        TRY(tsql_parse_form(p, out));
    }
    if (!out->text.len) out->text = tsql_text_since(p, first);
    EACH (item, out->body) {
        if (!item->text.len) item->text = out->text;
    }
    batch->statement = outer;
    p->refusal = outer ? &outer->refusal : NULL;
    parser_leave(p);
    return true;
}

// statements = { statement | ";" }
bool tsql_parse_statements(Parser *p, Statements *out) {
    while (p->token->kind != TOKEN_END && !at(p, "END")) {
        if (!take(p, ";")) TRY(tsql_parse_statement(p, PUSH(p->arena, out)));
    }
    return true;
}

bool tsql_parse_each(Parser *p, StatementRule *item, Statement *out) {
    Statements items = {0};
    Statement model = *out;
    TRY(item(p, out));
    if (!at(p, ",")) return true;
    APPEND(p->arena, &items, *out);
    model.lenient = out->lenient;
    while (take(p, ",")) {
        APPEND(p->arena, &items, model);
        TRY(item(p, &items.items[items.count - 1]));
    }
    *out = (Statement){
        .kind = STATEMENT_BLOCK, .pos = out->pos, .refusal = out->refusal, .body = items};
    return true;
}
