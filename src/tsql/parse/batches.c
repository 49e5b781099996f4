#include "tsql/parse/batches.h"

#include <ctype.h>

#include "convert/parse.h"
#include "tsql/parse/sqlcmd.h"

Batches *batches_open(Arena *arena, const Script *script, Settings *settings,
                      IncludeScript *include) {
    Batches *b = CLONE(arena, (Batches){.arena = arena, .settings = settings, .include = include});
    APPEND(arena, &b->files, (File){script, .line = 1});
    return b;
}

void batches_tolerate(Batches *batches) { batches->tolerant = true; }

// How many bytes at the start of `text` belong together. Notes what they open or close.
static size_t pass_piece(Batches *b, Str text) {
    char byte = *text.ptr, next = text.len > 1 ? text.ptr[1] : '\0';
    if (b->closer) {
        if (byte == b->closer && next == byte) return 2;
        if (byte == b->closer) b->closer = '\0';
    } else if (byte == '/' && next == '*') {
        b->open_comments++;
        return 2;
    } else if (b->open_comments) {
        if (byte != '*' || next != '/') return 1;
        b->open_comments--;
        return 2;
    } else if (byte == '-' && next == '-') {
        return text.len;
    } else if (byte == '\'' || byte == '"' || byte == '[') {
        b->closer = byte == '[' ? ']' : byte;
    }
    return 1;
}

// Adds a line, with the values of the variables that are outside its comments.
static bool expand(Batches *b, Str line, Builder *out) {
    size_t copied = 0;
    for (size_t at = 0; at < line.len;) {
        size_t size =
            line.ptr[at] == '$' && !b->open_comments ? scripting_variable_size(line, at) : 0;
        if (size) {
            builder_add(out, str_slice(line, copied, at));
            TRY(sqlcmd_add_value(b, str_slice(line, at, at + size), out));
            copied = at += size;
        } else {
            at += pass_piece(b, rest_of(line, at));
        }
    }
    builder_add(out, rest_of(line, copied));
    return true;
}

static bool add_line(Batches *b, Str line, int number) {
    if (b->needs_origin) {
        APPEND(b->arena, &b->batch->origins,
               (Origin){(uint32_t)b->text.len, current_file(b)->script->name, number});
    }
    size_t start = b->text.len;
    TRY(expand(b, line, &b->text));
    size_t added = b->text.len - start;
    // A value may hold line ends.
    b->needs_origin = added && memchr(b->text.ptr + start, '\n', added - 1);
    if (b->files.count > 1 && !str_ends_with(line, STR("\n"))) builder_char(&b->text, '\n');
    return sqlcmd_check_size(b, &b->text, line);
}

// go = "GO" [ count | variable ] [ ";" ] [ comment ]. Gives the count as written.
static bool is_go(Str line, Str *count) {
    TRY(line.len >= 2 && tolower(line.ptr[0]) == 'g' && tolower(line.ptr[1]) == 'o');
    Str rest = trim_blanks(rest_of(line, 2));
    *count = (Str){rest.ptr, scripting_variable_size(rest, 0)};
    while (count->len < rest.len && is_digit_byte(rest.ptr[count->len])) count->len++;
    TRY(!count->len || is_blank_byte(line.ptr[2]));
    rest = trim_blanks(rest_of(rest, count->len));
    return sqlcmd_is_blank_or_comment(rest_of(rest, str_starts_with(rest, STR(";"))));
}

static bool read_count(Batches *b, Str written, int64_t *times) {
    if (!written.len || (b->tolerant && *written.ptr == '$')) return true;
    Str text;
    Int128 count;
    TRY(sqlcmd_read_argument(b, written, "GO COUNT", &text));
    if (parse_integer(text, TYPE(INT32), &count) != PARSE_OK || count < 1) {
        return FAIL(b->diag, E_SCRIPTING, pos_of(b, written),
                    "the count after GO must be from 1 to %d", INT32_MAX);
    }
    *times = (int64_t)count;
    return true;
}

// With its end.
static Str take_line(File *file) {
    Str text = file->script->text;
    size_t start = file->at;
    while (file->at < text.len && text.ptr[file->at] != '\n' && text.ptr[file->at] != '\r')
        file->at++;
    file->at += str_starts_with(rest_of(text, file->at), STR("\r\n")) ? 2 : file->at < text.len;
    file->line++;
    return str_slice(text, start, file->at);
}

// Reads up to the next GO, or the end of the first file.
static bool read_batch(Batches *b, int64_t *times) {
    while (b->files.count) {
        File *file = current_file(b);
        if (file->at == file->script->text.len) {
            b->files.count--;
            b->needs_origin = true;
            continue;
        }
        Str line = take_line(file), bare = trim_blanks(line), count;
        bool is_hidden = b->closer || b->open_comments;
        if (!is_hidden && is_go(bare, &count)) return read_count(b, count, times);
        if (!is_hidden && bare.len > 1 && *bare.ptr == ':' && isalpha((uint8_t)bare.ptr[1])) {
            b->needs_origin = true;
            TRY(sqlcmd_run_command(b, rest_of(bare, 1)));
        } else if (!is_hidden && str_starts_with(bare, STR("!!"))) {
            b->needs_origin = true;
            TRY(b->tolerant || fail_unsupported(b->diag, pos_of(b, bare), "sqlcmd's !!"));
        } else {
            TRY(add_line(b, line, file->line - 1));
        }
    }
    return true;
}

bool batches_next(Batches *b, const Script **out, int64_t *times, Diag *diag) {
    b->diag = diag;
    *out = NULL;
    while (!*out && b->files.count) {
        b->batch = CLONE(b->arena, (Script){.name = b->files.items[0].script->name});
        b->text = (Builder){.arena = b->arena};
        b->needs_origin = true;
        *times = 1;
        TRY(read_batch(b, times));
        b->batch->text = builder_str(&b->text);
        script_index_lines(b->arena, b->batch);
        if (trim_blanks(b->batch->text).len) *out = b->batch;
    }
    return true;
}
