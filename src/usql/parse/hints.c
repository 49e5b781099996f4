// Hints for the mistakes that people bring to U-SQL from other SQLs.
#include <ctype.h>

#include "usql/parse/rules.h"

static const Mistake mistakes[] = {
    {0, "--", "Comments start with //, or lie between /* and */."},
    {0, "=", "Compare with ==, as in C#."},
    {0, "<>", "Write != for 'not equal', as in C#."},
    {-1, "TOP", "Write ORDER BY ... FETCH n ROWS in place of TOP."},
    {0, "LIMIT", "Write ORDER BY ... FETCH n ROWS in place of LIMIT."},
    {-3, "CAST (", "Cast as in C#: (int) x."},
    {-1, "( SELECT", "An expression cannot hold a query. Use a join or a SEMIJOIN."},
    {-1, "GROUPING SETS", "U-SQL has no GROUPING SETS. Join the groupings with UNION ALL."},
    {0, "EXISTS (", "Use a SEMIJOIN or an ANTISEMIJOIN in place of EXISTS."},
    {0, "UPDATE", "U-SQL has no UPDATE. Read the table, TRUNCATE it, and INSERT the new rows."},
    {0, "DELETE", "U-SQL has no DELETE. Read the table, TRUNCATE it, and INSERT the rest."},
    {0, "NOT NULL", "A type such as int is never null, and int? may be."},
    {0},
};

static bool hint_capitals(Parser *p, const Token *token) {
    Str word = token->text;
    TRY(token->kind == TOKEN_WORD && usql_is_keyword(word, true) && !usql_is_keyword(word, false));
    TRY(!words_contain("true false new", word, true));
    char *capitals = arena_copy(p->arena, word.ptr, word.len);
    for (size_t i = 0; i < word.len; i++) capitals[i] = (char)toupper(capitals[i]);
    diag_hint(p->diag, "Keywords are upper case: write %.*s.", (int)word.len, capitals);
    return true;
}

void usql_explain(Parser *p) {
    if (hint_mistake(p, mistakes)) return;
    // A keyword in lower case may have been taken for a name just before.
    if (!hint_capitals(p, p->token) && !p->token->reserved) hint_capitals(p, peek(p, -1));
}
