// The cursor over a script's tokens, and the grammar that both languages share.
// A *phrase* is keywords or symbols in a row, as in "IF NOT EXISTS". *Words* are alternatives, as
// in "ROW ROWS". Blanks separate both.
#pragma once

#include "syntax/lexer.h"
#include "syntax/statement.h"

typedef struct Parser Parser;

// An operator that follows an operand.
typedef struct {
    const char *phrase;
    int level;  // A higher one binds tighter.
    Operator op;
    // Parses what follows the phrase into `node`, which holds the left operand. Its operands are
    // of `level` or above. Absent for a plain operator that groups to the left.
    bool (*rest)(Parser *p, int level, Node *node);
} Infix;

// Valid syntax that tarn cannot run.
typedef struct {
    const char *phrase;
    const char *what;  // For the message, if the phrase itself won't do.
} Refusal;

// A habit from another language, and what to write instead.
typedef struct {
    ptrdiff_t ahead;  // Where the phrase starts, from the unexpected token.
    const char *phrase, *hint;
} Mistake;

// What differs between the languages.
typedef struct {
    Scanner *scan;
    bool ignores_case, fetch_needs_offset;
    const Infix *infixes;  // Ends with an empty row.
    const char *query_words, *join_words, *join_hints;

    // What an infix may follow, with its own prefixes and suffixes.
    bool (*operand)(Parser *p, Node **out);
    // An operand of a set operation, if it is not in parentheses.
    bool (*simple_query)(Parser *p, Query *out);
    // What follows UNION, INTERSECT or EXCEPT.
    bool (*set_options)(Parser *p, SetTerm *term);
    bool (*query)(Parser *p, Query **out);
    bool (*select_item)(Parser *p, SelectItem *out);
    // An item of FROM, with its alias.
    bool (*source)(Parser *p, FromItem *out);
    // What may follow a source or a join, other than a join. It applies to all of `items`.
    bool (*after_source)(Parser *p, FromItems *items);
    // What follows GROUP BY.
    bool (*group_by)(Parser *p, Select *out);
    // Adds a hint to the syntax error at the cursor, if it is a common mistake.
    void (*explain)(Parser *p);
} Grammar;

struct Parser {
    Arena *arena;
    Diag *diag;
    const Grammar *grammar;
    const Token *token, *first, *last;
    const Diag *scan_failure;  // What TOKEN_ERROR stands for.
    int depth, deepest;
    Name *refusal;          // Where to note what tarn cannot run; null if that fails the parse.
    Names *later_refusals;  // May be null.
    Strs built_in_aliases;  // Names that CREATE ASSEMBLY gave to built-in libraries.
    void *context;          // The language's own.
};

// Parses all of `script` by `rule`, which finds `context` in the parser.
MUST_USE bool parse_script(Arena *arena, const Script *script, const Grammar *grammar,
                           bool (*rule)(Parser *p), void *context, Diag *diag);

// The cursor: parser.c

// Both stop at the ends of the script.
const Token *peek(const Parser *p, ptrdiff_t ahead);
const Token *advance(Parser *p);
bool at_ahead(const Parser *p, ptrdiff_t ahead, const char *phrase);
bool at_any_ahead(const Parser *p, ptrdiff_t ahead, const char *words);
static inline bool at(const Parser *p, const char *phrase) { return at_ahead(p, 0, phrase); }
static inline bool at_any(const Parser *p, const char *words) { return at_any_ahead(p, 0, words); }
bool take(Parser *p, const char *phrase);
bool take_any(Parser *p, const char *words);
MUST_USE bool expect(Parser *p, const char *phrase);

static inline bool token_is_name(const Token *token) {
    return token->kind == TOKEN_QUOTED_NAME || (token->kind == TOKEN_WORD && !token->reserved);
}
static inline uint32_t token_end(const Token *token) {
    return token->pos.offset + (uint32_t)token->text.len;
}
static inline Name token_name(const Token *token) { return (Name){token->name, token->pos}; }

void report_unexpected(Parser *p, const char *wanted);
// Fails with a syntax error at the cursor: "expected `wanted`, but found ...".
static inline bool unexpected(Parser *p, const char *wanted) {
    report_unexpected(p, wanted);
    return false;
}
// For valid syntax that tarn cannot run. Notes it and succeeds if the parser has a
// place for that; otherwise fails with E_UNSUPPORTED.
bool refuse_at(Parser *p, Pos pos, const char *what);
static inline bool refuse(Parser *p, const char *what) { return refuse_at(p, p->token->pos, what); }
// Refuses the one of `refusals`, which end with an empty row, that is at the cursor.
MUST_USE bool refuse_any(Parser *p, const Refusal *refusals);

// Gives the hint of the first of `mistakes`, which end with an empty row, that is at the cursor.
bool hint_mistake(Parser *p, const Mistake *mistakes);

// Every rule that recurses does so between these. A failure need not leave.
MUST_USE bool parser_enter(Parser *p);
static inline void parser_leave(Parser *p) { p->depth--; }
// Fails if a subtree of `depth` is too deep for the cursor's place.
MUST_USE bool parser_check_depth(Parser *p, int depth, Pos pos);

MUST_USE bool parse_name(Parser *p, Name *out);
MUST_USE bool parse_names(Parser *p, Names *out);
MUST_USE bool parse_names_in_parentheses(Parser *p, Names *out);
MUST_USE bool parse_dotted_name(Parser *p, Names *out);
MUST_USE bool parse_whole_number(Parser *p, int64_t *out);
MUST_USE bool skip_parentheses(Parser *p);

// Expressions: expression.c

Node *node_new(Parser *p, NodeKind kind, Pos pos);
Node *node_literal(Parser *p, Value value, Pos pos);
// Takes the token at the cursor as the node's name.
Node *node_named(Parser *p, NodeKind kind);
MUST_USE bool node_add(Parser *p, Node *node, Node *operand);
// Replaces `*node` with a new one that has it as its first operand.
MUST_USE bool node_wrap(Parser *p, NodeKind kind, Pos pos, Node **node);
// Parses a part of `node` that is none of its operands, and counts its depth.
MUST_USE bool parse_part(Parser *p, bool (*part)(Parser *p, Node *node), Node *node);
// Parses the node's query, which is in parentheses.
MUST_USE bool parse_node_query(Parser *p, Node *node);

MUST_USE bool parse_expression(Parser *p, Node **out);
MUST_USE bool parse_expressions(Parser *p, Nodes *out);
// Adds to `node` an operand whose operators are all of `level` or above.
MUST_USE bool parse_operand(Parser *p, int level, Node *node);
MUST_USE bool parse_prefix(Parser *p, Operator op, int operand_level, Node **out);
MUST_USE bool parse_case(Parser *p, Node **out);
MUST_USE bool parse_member(Parser *p, Node **node);
// `argument` adds one operand to the call.
MUST_USE bool parse_arguments(Parser *p, bool (*argument)(Parser *p, Node *call), Node *call);

// window.c: what may follow a call.
MUST_USE bool parse_window(Parser *p, Node *call);

// For `Infix.rest`.
MUST_USE bool parse_in(Parser *p, int level, Node *node);
MUST_USE bool parse_between(Parser *p, int level, Node *node);
MUST_USE bool parse_like(Parser *p, int level, Node *node);
MUST_USE bool parse_is_null(Parser *p, int level, Node *node);

// Queries: query.c and from.c

Query *query_new(Parser *p, QueryKind kind);
// Whether a query starts `ahead` of the cursor, in any number of parentheses.
bool at_query(const Parser *p, ptrdiff_t ahead);
bool at_set_operator(const Parser *p, ptrdiff_t ahead);
MUST_USE bool parse_query_in_parentheses(Parser *p, Query **out);
MUST_USE bool parse_set_operations(Parser *p, Query **out);
MUST_USE bool parse_select_list(Parser *p, Select *out);
// From FROM to HAVING.
MUST_USE bool parse_select_clauses(Parser *p, Select *out);
MUST_USE bool parse_values(Parser *p, Query *out);
MUST_USE bool parse_order_by(Parser *p, OrderItems *out);
MUST_USE bool parse_ordering(Parser *p, Ordering *out);
// Where an ORDER BY that follows `*query` belongs. It may wrap the query in another.
Ordering *query_ordering(Parser *p, Query **query, bool in_parentheses);
// Takes ASC or DESC if it is there, and says whether it was DESC.
bool take_direction(Parser *p);
// Unless `directed`, no column may have a direction.
MUST_USE bool parse_index_keys(Parser *p, bool directed, KeyDefs *out);
MUST_USE bool skip_query_hints(Parser *p);
bool at_as_of(const Parser *p);
MUST_USE bool parse_as_of(Parser *p, const AsOf **out);
MUST_USE bool parse_from(Parser *p, FromItems *out);
