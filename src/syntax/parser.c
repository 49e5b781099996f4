#include "syntax/parser.h"

#include <strings.h>

bool parse_script(Arena *arena, const Script *script, const Grammar *grammar,
                  bool (*rule)(Parser *p), void *context, Diag *diag) {
    Diag scan_failure = {0};
    Lexer lexer = {
        .arena = arena, .scratch = arena_open(arena), .script = script, .diag = &scan_failure};
    lexer_run(&lexer, grammar->scan);
    Parser parser = {.arena = arena,
                     .diag = diag,
                     .grammar = grammar,
                     .token = lexer.tokens.items,
                     .first = lexer.tokens.items,
                     .last = lexer.tokens.items + lexer.tokens.count - 1,
                     .scan_failure = &scan_failure,
                     .context = context};
    bool ok =
        rule(&parser) && (parser.token->kind == TOKEN_END || unexpected(&parser, "a statement"));
    arena_close(lexer.scratch);
    return ok;
}

const Token *peek(const Parser *p, ptrdiff_t ahead) {
    return p->token + MAX(MIN(ahead, p->last - p->token), p->first - p->token);
}

const Token *advance(Parser *p) {
    const Token *token = p->token;
    p->token = peek(p, 1);
    return token;
}

static bool is_keyword_or_symbol(const Token *token) {
    return token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL;
}

// How many tokens of `phrase` match. Leaves it at the first that does not.
static ptrdiff_t match(const Parser *p, ptrdiff_t ahead, const char **phrase) {
    enum { CASE_BIT = 'a' - 'A' };
    ptrdiff_t count = 0;
    for (; **phrase; count++) {
        const Token *token = peek(p, ahead + count);
        size_t len = token->text.len;
        if (!is_keyword_or_symbol(token) || (**phrase ^ *token->text.ptr) & ~CASE_BIT ||
            (p->grammar->ignores_case ? strncasecmp : strncmp)(*phrase, token->text.ptr, len) ||
            ((*phrase)[len] && (*phrase)[len] != ' ')) {
            break;
        }
        *phrase += len + ((*phrase)[len] == ' ');
    }
    return count;
}

bool at_ahead(const Parser *p, ptrdiff_t ahead, const char *phrase) {
    match(p, ahead, &phrase);
    return !*phrase;
}

bool at_any_ahead(const Parser *p, ptrdiff_t ahead, const char *words) {
    const Token *token = peek(p, ahead);
    return is_keyword_or_symbol(token) &&
           words_contain(words, token->text, p->grammar->ignores_case);
}

bool take(Parser *p, const char *phrase) {
    ptrdiff_t count = match(p, 0, &phrase);
    if (!*phrase) p->token += count;
    return !*phrase;
}

bool take_any(Parser *p, const char *words) { return at_any(p, words) && advance(p); }

bool expect(Parser *p, const char *phrase) {
    p->token += match(p, 0, &phrase);
    return !*phrase || unexpected(p, str_format(p->arena, "'%s'", phrase).ptr);
}

void report_unexpected(Parser *p, const char *wanted) {
    enum { SHOWN_BYTES = 60 };
    const Token *token = p->token, *previous = peek(p, -1);
    if (token->kind == TOKEN_ERROR) {
        *p->diag = *p->scan_failure;
        return;
    }
    if (token->kind == TOKEN_END) {
        Pos end = {previous->pos.script, token_end(previous)};
        diag_set(p->diag, E_SYNTAX, end, "expected %s, but the script ends", wanted);
    } else if (token->value || token->text.len > SHOWN_BYTES) {
        const char *found = token->value ? "a literal" : "a name";
        diag_set(p->diag, E_SYNTAX, token->pos, "expected %s, but found %s", wanted, found);
    } else {
        diag_set(p->diag, E_SYNTAX, token->pos, "expected %s, but found '%.*s'", wanted,
                 STR_ARG(token->text));
    }
    if (token->reserved && at_ahead(p, -1, ",")) {
        diag_hint(p->diag, "Remove the comma before it or, if it is a name, write [%.*s].",
                  STR_ARG(token->text));
    }
    p->grammar->explain(p);
}

bool refuse_at(Parser *p, Pos pos, const char *what) {
    if (!p->refusal) return fail_unsupported(p->diag, pos, what);
    if (!p->refusal->text.len) {
        *p->refusal = (Name){str_from(what), pos};
    } else if (p->later_refusals) {
        APPEND(p->arena, p->later_refusals, (Name){str_from(what), pos});
    }
    return true;
}

bool refuse_any(Parser *p, const Refusal *refusals) {
    for (const Refusal *refusal = refusals; refusal->phrase; refusal++) {
        if (at(p, refusal->phrase)) return refuse(p, refusal->what ?: refusal->phrase);
    }
    return true;
}

bool hint_mistake(Parser *p, const Mistake *mistakes) {
    for (const Mistake *mistake = mistakes; mistake->phrase; mistake++) {
        if (!at_ahead(p, mistake->ahead, mistake->phrase)) continue;
        diag_hint(p->diag, "%s", mistake->hint);
        return true;
    }
    return false;
}

bool parser_check_depth(Parser *p, int depth, Pos pos) {
    p->deepest = MAX(p->deepest, p->depth + depth);
    if (p->depth + depth <= MOST_DEPTH) return true;
    diag_set(p->diag, E_LIMIT, pos, "this is nested more than %d levels deep", MOST_DEPTH);
    diag_hint(p->diag, "Compute it in several steps.");
    return false;
}

bool parser_enter(Parser *p) {
    p->depth++;
    return parser_check_depth(p, 0, p->token->pos);
}

bool parse_name(Parser *p, Name *out) {
    if (token_is_name(p->token)) {
        *out = token_name(advance(p));
        return true;
    }
    report_unexpected(p, "a name");
    if (p->token->reserved && !p->diag->hint[0]) {
        diag_hint(p->diag, "It is a reserved word. To use it as a name, write [%.*s].",
                  STR_ARG(p->token->text));
    }
    return false;
}

// names = name { "," name }
bool parse_names(Parser *p, Names *out) {
    do {
        TRY(parse_name(p, PUSH(p->arena, out)));
    } while (take(p, ","));
    return true;
}

bool parse_names_in_parentheses(Parser *p, Names *out) {
    return expect(p, "(") && parse_names(p, out) && expect(p, ")");
}

// dotted_name = name [ "." [ [ name ] "." ] name ]
bool parse_dotted_name(Parser *p, Names *out) {
    TRY(parse_name(p, PUSH(p->arena, out)));
    while (take(p, ".")) {
        if (out->count == 3) TRY(refuse(p, "names of more than three parts"));
        Name *part = PUSH(p->arena, out);
        part->pos = p->token->pos;
        if (out->count > 3 || !at(p, ".")) TRY(parse_name(p, part));
    }
    return true;
}

bool skip_parentheses(Parser *p) {
    if (!at(p, "(")) return unexpected(p, "'('");
    p->token = p->token->span ? p->token + p->token->span : p->last;
    return expect(p, ")");
}

bool parse_whole_number(Parser *p, int64_t *out) {
    int sign = !take(p, "+") && take(p, "-") ? -1 : 1;
    const Value *value = p->token->value;
    if (!value || !(type_is_integer(value->type) || value->type.kind == TYPE_DECIMAL) ||
        value->type.scale || value->integer > (Int128)INT64_MAX + (sign < 0)) {
        return unexpected(p, "a whole number");
    }
    *out = (int64_t)(sign * advance(p)->value->integer);
    return true;
}
