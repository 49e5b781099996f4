// Decides whether an entry is ready to run, or goes on in the next line.
#include <ctype.h>

#include "cli/shell/shell.h"
#include "tsql/parse/parser.h"
#include "tsql/parse/rules.h"
#include "usql/parse/rules.h"

// A longer entry is not parsed again at each line: only GO, or the end of the input, runs it.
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
        outline.ends_statement = !lexer_done(&lexer) && str_ends_with(trim_space(text), STR(";"));
    } else {
        outline.is_blank = !count;
        outline.ends_statement = count && str_is(lexer.tokens.items[count - 1].text, ";");
    }
    return outline;
}

bool entry_is_dot_command(Str text) { return str_starts_with(trim_space(text), STR(".")); }

static bool last_line_is_go(Str text) {
    text = trim_space(text);
    const char *line_end = memrchr(text.ptr, '\n', text.len);
    Str line = trim_space(str_slice(text, line_end ? (size_t)(line_end - text.ptr) : 0, text.len));
    while (line.len && strchr("0123456789 \t;", line.ptr[line.len - 1])) line.len--;
    return str_equal_fold(line, STR("GO"));
}

// Variables end with their batch, and a procedure's body is the rest of its own.
static bool wants_more(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_DECLARE:
    case STATEMENT_SET_VARIABLE:
    case STATEMENT_SELECT_VARIABLES: return true;
    case STATEMENT_BLOCK:
        return s->body.count && s->body.items[0].kind == STATEMENT_DECLARE &&
               s->body.items[s->body.count - 1].kind == STATEMENT_DECLARE;
    case STATEMENT_CREATE_MODULE: return s->object == OBJECT_PROCEDURE;
    default: return false;
    }
}

static bool is_whole(Arena *arena, Dialect dialect, Str text) {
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
    return dialect == DIALECT_USQL || !statements.count ||
           !wants_more(&statements.items[statements.count - 1]);
}

bool entry_is_complete(Dialect dialect, Str text) {
    if (entry_is_dot_command(text) || (dialect == DIALECT_TSQL && last_line_is_go(text)))
        return true;
    Arena *arena = arena_open(NULL);
    bool complete = text.len <= LONGEST_PARSED && is_whole(arena, dialect, text);
    arena_close(arena);
    return complete;
}
