// Decides where an entry ends, and whether it is ready to run or goes on in the next line.
#include <ctype.h>

#include "cli/shell/shell.h"
#include "tsql/parse/parser.h"
#include "tsql/parse/rules.h"
#include "usql/parse/rules.h"

// A longer entry is not parsed again at each line.
enum { LONGEST_PARSED = 1 << 17 };

Str trim_space(Str text) {
    while (text.len && isspace((unsigned char)text.ptr[0])) text = str_slice(text, 1, text.len);
    while (text.len && isspace((unsigned char)text.ptr[text.len - 1])) text.len--;
    return text;
}

Outline entry_outline(Arena *arena, Dialect dialect, Str text) {
    Script script = {.text = text};
    Diag diag;
    Lexer lexer = {.arena = arena, .scratch = arena, .script = &script, .diag = &diag};
    lexer_run(&lexer, dialect == DIALECT_TSQL ? tsql_scan : usql_scan);
    size_t count = lexer.tokens.count - 1;
    Outline outline = {.token_count = count, .first_token = lexer.tokens.items[0].text};
    if (lexer.tokens.items[count].kind == TOKEN_ERROR) {
        outline.is_cut = lexer_done(&lexer);
        outline.ends_statement = !outline.is_cut && str_ends_with(trim_space(text), STR(";"));
    } else {
        outline.is_blank = !count;
        outline.ends_statement = count && str_is(lexer.tokens.items[count - 1].text, ";");
    }
    return outline;
}

bool entry_is_dot_command(Str text) {
    text = trim_space(text);
    return text.len > 1 && text.ptr[0] == '.' && isalpha((unsigned char)text.ptr[1]);
}

static size_t line_end(Str text, size_t start) {
    const char *end = memchr(text.ptr + start, '\n', text.len - start);
    return end ? (size_t)(end - text.ptr) + 1 : text.len;
}

static bool last_line_is_go(Str text) {
    text = trim_space(text);
    const char *start = memrchr(text.ptr, '\n', text.len);
    Str line = trim_space(str_slice(text, start ? (size_t)(start - text.ptr) : 0, text.len));
    while (line.len && strchr("0123456789 \t;", line.ptr[line.len - 1])) line.len--;
    return str_equal_fold(line, STR("GO"));
}

static bool ends_batch(Arena *arena, Dialect dialect, Str text) {
    return dialect == DIALECT_TSQL && last_line_is_go(text) &&
           !entry_outline(arena, dialect, text).is_cut;
}

// A dot command is an entry of its own, and so is a query of U-SQL that shows its rows.
static bool starts_entry(Arena *arena, Dialect dialect, Str before, Str line) {
    if (!entry_is_dot_command(line)) {
        TRY(dialect == DIALECT_USQL);
        Outline next = entry_outline(arena, dialect, line);
        TRY(usql_query_prefix(next).len && (next.ends_statement || *next.first_token.ptr != '@'));
    }
    Outline outline = entry_outline(arena, dialect, before);
    return outline.ends_statement || ends_batch(arena, dialect, before) ||
           (outline.is_blank && entry_is_dot_command(line));
}

Str entry_take(Dialect dialect, Str *rest) {
    Str text = trim_space(*rest);
    size_t end = line_end(text, 0);
    Arena *arena = arena_open(NULL);
    for (; end < text.len && !entry_is_dot_command(text); end = line_end(text, end)) {
        arena_reset(arena);
        if (starts_entry(arena, dialect, str_slice(text, 0, end),
                         str_slice(text, end, line_end(text, end))))
            break;
    }
    arena_close(arena);
    *rest = str_slice(text, end, text.len);
    return trim_space(str_slice(text, 0, end));
}

// One DECLARE of several variables is a block.
static bool declares(const Statement *s) {
    return s->kind == STATEMENT_DECLARE ||
           (s->kind == STATEMENT_BLOCK && s->body.count && declares(s->body.items) &&
            declares(&s->body.items[s->body.count - 1]));
}

static bool may_get_else(const Statement *s) {
    return s->kind == STATEMENT_IF && s->branches.items[s->branches.count - 1].condition;
}

// Variables end with their batch, and a procedure's body is the rest of its own. A person wants an
// answer at once, and ends an IF of several lines with an empty one; a pipe can wait.
static bool wants_more(Statements statements, Str text, bool is_typed) {
    const Statement *last = &statements.items[statements.count - 1];
    if (declares(last) || last->kind == STATEMENT_SET_VARIABLE ||
        last->kind == STATEMENT_SELECT_VARIABLES ||
        (last->kind == STATEMENT_CREATE_MODULE && last->object == OBJECT_PROCEDURE))
        return true;
    if (is_typed) {
        return may_get_else(last) && !str_ends_with(text, STR("\n")) &&
               line_end(text, last->pos.offset) < text.len;
    }
    EACH (s, statements) {
        if (declares(s)) return true;
    }
    return may_get_else(last);
}

static bool is_whole(Arena *arena, Dialect dialect, Str text, bool is_typed) {
    Outline outline = entry_outline(arena, dialect, text);
    if (outline.is_blank || (dialect == DIALECT_TSQL && str_is(outline.first_token, ":")))
        return true;
    TRY(outline.ends_statement);
    Statements statements = {0};
    Diag diag;
    bool parsed = dialect == DIALECT_TSQL
                      ? tsql_parse(arena, CLONE(arena, (Script){.text = text}), &statements, &diag)
                      : shell_parse_usql(arena, text, &statements, &diag);
    // Only a mistake at the very end can be mended by more text.
    if (!parsed)
        return !diag.pos.script || !entry_outline(arena, dialect,
                                                  str_slice(diag.pos.script->text, diag.pos.offset,
                                                            diag.pos.script->text.len))
                                        .is_blank;
    return dialect == DIALECT_USQL || !statements.count || !wants_more(statements, text, is_typed);
}

bool entry_is_complete(Dialect dialect, Str text, bool is_typed) {
    if (entry_is_dot_command(text)) return true;
    Arena *arena = arena_open(NULL);
    bool complete =
        ends_batch(arena, dialect, text) ||
        (text.len <= LONGEST_PARSED ? is_whole(arena, dialect, text, is_typed)
                                    : is_typed && str_ends_with(trim_space(text), STR(";")));
    arena_close(arena);
    return complete;
}
