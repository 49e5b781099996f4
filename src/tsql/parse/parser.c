// T-SQL's statements.
#include "tsql/parse/parser.h"

#include "tsql/parse/rules.h"

// Statements that are named by their first word, and by their first two.
static const char one_word_statements[] =
    "BACKUP BEGIN BREAK CHECKPOINT CLOSE COMMIT CONTINUE DBCC DEALLOCATE DECLARE DELETE DENY EXEC "
    "EXECUTE EXPLAIN FETCH GOTO GRANT IF INSERT KILL MERGE OPEN PRINT RAISERROR RESTORE RETURN "
    "REVERT REVOKE ROLLBACK SAVE SET THROW UPDATE WAITFOR WHILE";
static const char two_word_statements[] = "ALTER BULK COPY CREATE DROP LOAD RENAME TRUNCATE";

static bool refuse_statement(Parser *p) {
    Str first = p->token->text;
    if (at_any(p, one_word_statements)) return refuse(p, str_to_c(p->arena, first));
    if (at_any(p, two_word_statements) && peek(p, 1)->kind == TOKEN_WORD) {
        ptrdiff_t words = at_any_ahead(p, 1, "EXTERNAL MATERIALIZED") ? 3 : 2;
        if (at_ahead(p, 1, "OR ALTER")) words = 4;
        Builder what = {.arena = p->arena};
        for (ptrdiff_t i = 0; i < words; i++) {
            builder_format(&what, "%s%.*s", i ? " " : "", STR_ARG(peek(p, i)->text));
        }
        return refuse(p, str_to_c(p->arena, builder_str(&what)));
    }
    if (token_is_name(p->token) && at_ahead(p, 1, ":")) return refuse(p, "labels");
    bool starts_batch = p->token == p->first || peek(p, -1)->kind == TOKEN_BATCH_END;
    if (starts_batch && (str_starts_with(first, STR("sp_")) || at_ahead(p, 1, "."))) {
        return refuse(p, "calling a procedure");
    }
    return true;
}

// statement = query | "USE" name
static bool parse_statement(Parser *p, Statement *out) {
    out->pos = p->token->pos;
    if (take(p, "USE")) {
        out->kind = STATEMENT_USE_DATABASE;
        return parse_name(p, PUSH(p->arena, &out->name));
    }
    TRY(refuse_statement(p));
    if (!at_any(p, "SELECT WITH (")) {
        bool starts =
            p->token == p->first || at_ahead(p, -1, ";") || peek(p, -1)->kind == TOKEN_BATCH_END;
        return unexpected(p, starts ? "a statement" : "the end of the statement");
    }
    out->kind = STATEMENT_SELECT;
    return tsql_parse_query(p, &out->query);
}

// statements = { statement | ";" | batch_end }
static bool parse_statements(Parser *p, Statements *out) {
    while (p->token->kind != TOKEN_END) {
        if (p->token->kind == TOKEN_BATCH_END) {
            advance(p);
            if (p->token->value) return refuse(p, "a count after GO");
        } else if (!take(p, ";")) {
            TRY(parse_statement(p, PUSH(p->arena, out)));
        }
    }
    return true;
}

static void explain(Parser *p) {
    static const Mistake mistakes[] = {
        {0, "==", "Compare with =."},
        {0, "||", "Join strings with + or CONCAT, and conditions with OR."},
        {0, "::", "Write CAST(x AS type)."},
        {0, "/ /", "Comments start with --."},
        {0, "LIMIT", "Write SELECT TOP n in place of LIMIT."},
        {-1, "LIMIT", "Write SELECT TOP n in place of LIMIT."},
        {0, "NULLS", "Null sorts lowest. To move it, order by a CASE first."},
        {0},
    };
    if (!hint_mistake(p, mistakes) && p->token->kind == TOKEN_VARIABLE && at_ahead(p, 1, "=")) {
        diag_hint(p->diag, "If this is U-SQL, put it in a file that ends in .usql.");
    }
}

static const Grammar grammar = {
    .scan = tsql_scan,
    .ignores_case = true,
    .infixes = tsql_infixes,
    .query_words = "SELECT WITH VALUES",
    .join_words = "JOIN",
    .join_hints = "LOOP HASH MERGE REMOTE REDUCE REPLICATE REDISTRIBUTE",
    .statements = parse_statements,
    .operand = tsql_parse_operand,
    .simple_query = tsql_parse_simple_query,
    .set_options = tsql_parse_set_options,
    .query = tsql_parse_query,
    .select_item = tsql_parse_select_item,
    .source = tsql_parse_source,
    .explain = explain,
};

bool tsql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag) {
    return parse_script(arena, script, &grammar, out, diag);
}
