// The ways into T-SQL's grammar.
#include "tsql/parse/parser.h"

#include "convert/parse.h"
#include "tsql/parse/rules.h"
#include "tsql/parse/secrets.h"

static void explain(Parser *p) {
    static const Mistake mistakes[] = {
        {0, "==", "Compare with =."},
        {0, "||", "Join strings with + or CONCAT, and conditions with OR."},
        {0, "::", "Write CAST(x AS type)."},
        {0, "/ /", "Comments start with --."},
        {0, "LIMIT", "Write SELECT TOP n in place of LIMIT."},
        {-1, "LIMIT", "Write SELECT TOP n in place of LIMIT."},
        {0, "NULLS", "Null sorts lowest. To move it, order by a CASE first."},
        {0, "GO", "GO must be alone on its line, and cannot be in dynamic SQL."},
        {0, "IF NOT EXISTS", "Write IF OBJECT_ID('name') IS NULL before the CREATE."},
        {0, "OR REPLACE", "Write CREATE OR ALTER."},
        {0, "THEN", "IF takes no THEN: write IF condition BEGIN ... END."},
        {0},
    };
    if (!hint_mistake(p, mistakes) && p->token->kind == TOKEN_VARIABLE && at_ahead(p, 1, "=")) {
        diag_hint(p->diag,
                  "Assign with SET. If this is U-SQL, put it in a file that ends in .usql.");
    }
}

static const Grammar grammar = {
    .scan = tsql_scan,
    .ignores_case = true,
    .fetch_needs_offset = true,
    .infixes = tsql_infixes,
    .query_words = "SELECT WITH VALUES",
    .join_words = "JOIN",
    .join_hints = "LOOP HASH MERGE REMOTE REDUCE REPLICATE REDISTRIBUTE",
    .operand = tsql_parse_operand,
    .simple_query = tsql_parse_simple_query,
    .set_options = tsql_parse_set_options,
    .query = tsql_parse_query,
    .select_item = tsql_parse_select_item,
    .source = tsql_parse_source,
    .after_source = tsql_parse_pivots,
    .group_by = tsql_parse_group_by,
    .explain = explain,
};

// A batch, and what the rules for its other parts give.
typedef struct {
    BatchState batch;
    Node *value;
    Parameters parameters;
} Parsed;

static bool parse_batch(Parser *p) { return tsql_parse_statements(p, &batch_of(p)->statements); }

static bool parse_whole_value(Parser *p) {
    return parse_expression(p, &((Parsed *)p->context)->value) &&
           (p->token == p->last || unexpected(p, "the end of the expression"));
}

static bool parse_declarations(Parser *p) {
    return p->token == p->last || (tsql_parse_parameters(p, &((Parsed *)p->context)->parameters) &&
                                   (p->token == p->last || unexpected(p, "','")));
}

static bool parse(Arena *arena, const Script *script, bool (*rule)(Parser *p), Parsed *parsed,
                  Diag *diag) {
    Str text = parsed->batch.public_text = tsql_hide_secrets(arena, script->text, SECRETS_LIKELY);
    if (parse_script(arena, script, &grammar, rule, parsed, diag)) return true;
    size_t at = diag->pos.offset;
    if (diag->pos.script != script || at >= text.len || text.ptr[at] == script->text.ptr[at])
        return false;
    // The message may quote a part of the secret.
    return FAIL(diag, E_SYNTAX, diag->pos,
                "a secret must be one string in single quotes, with any quote in it doubled");
}

bool tsql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag) {
    Parsed parsed = {0};
    TRY(parse(arena, script, parse_batch, &parsed, diag));
    *out = parsed.batch.statements;
    return true;
}

bool tsql_parse_value(Arena *arena, const Script *script, Node **out, Diag *diag) {
    Parsed parsed = {0};
    TRY(parse(arena, script, parse_whole_value, &parsed, diag));
    *out = parsed.value;
    return true;
}

bool tsql_parse_openly(Arena *arena, const Script *script, const Script *declarations,
                       Parameters *parameters, Names *undeclared, Statements *out, Diag *diag) {
    Parsed parsed = {.batch.undeclared = undeclared};
    TRY(parse(arena, declarations, parse_declarations, &parsed, diag) &&
        parse(arena, script, parse_batch, &parsed, diag));
    *parameters = parsed.parameters;
    *out = parsed.batch.statements;
    return true;
}

bool tsql_parse_with_parameters(Arena *arena, const Script *script, const Script *declarations,
                                Parameters *parameters, Statements *out, Diag *diag) {
    return tsql_parse_openly(arena, script, declarations, parameters, NULL, out, diag);
}

// Here a part needs no quotes to hold blanks or be a reserved word.
static bool scan_name_part(Lexer *l, Name *out) {
    while (lexer_take(l, " ")) continue;
    size_t start = l->at;
    out->pos = lexer_pos(l, start);
    if (lexer_take(l, "[") || lexer_take(l, "\"")) {
        TRY(lexer_quoted(l, start, l->script->text.ptr[start] == '[' ? ']' : '"', &out->text));
        while (lexer_take(l, " ")) continue;
        return true;
    }
    while (!lexer_done(l) && lexer_peek(l, 0) != '.') l->at++;
    out->text = trim_blanks(lexer_since(l, start));
    return true;
}

bool tsql_parse_name(Arena *arena, const Script *script, Names *out, Diag *diag) {
    enum { MOST_PARTS = 4 };
    Lexer lexer = {.arena = arena, .script = script, .diag = diag};
    *out = (Names){0};
    do {
        TRY(scan_name_part(&lexer, PUSH(arena, out)));
    } while (out->count < MOST_PARTS && lexer_take(&lexer, "."));
    return (lexer_done(&lexer) && out->items[out->count - 1].text.len) ||
           FAIL(diag, E_SYNTAX, lexer_pos(&lexer, lexer.at), "%s is not the name of an object",
                diag_show(script->text).text);
}
