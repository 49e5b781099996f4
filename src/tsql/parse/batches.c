#include "tsql/parse/batches.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "convert/parse.h"
#include "syntax/lexer.h"

enum { MOST_NESTED_FILES = 32, MOST_INCLUDES = 10000, LARGEST_BATCH_MB = 256 };

typedef struct {
    const Script *script;
    size_t at;
    int line;
} File;

struct Batches {
    Arena *arena;
    Settings *settings;
    IncludeScript *include;
    bool tolerant;
    LIST(File) files;  // The last is being read; each was included by the one before it.
    int includes;
    Diag *diag;

    Script *batch;
    Builder text;
    bool needs_origin;
    char closer;  // Of the string or quoted name that is open.
    size_t open_comments;
};

Batches *batches_open(Arena *arena, const Script *script, Settings *settings,
                      IncludeScript *include) {
    Batches *b = CLONE(arena, (Batches){.arena = arena, .settings = settings, .include = include});
    APPEND(arena, &b->files, (File){script, .line = 1});
    return b;
}

void batches_tolerate(Batches *batches) { batches->tolerant = true; }

static File *current_file(const Batches *b) { return &b->files.items[b->files.count - 1]; }

static Pos pos_of(const Batches *b, Str part) {
    const Script *script = current_file(b)->script;
    return (Pos){script, (uint32_t)(part.ptr - script->text.ptr)};
}

static Str rest_of(Str text, size_t from) { return str_slice(text, from, text.len); }

static size_t name_size(Str text) {
    size_t size = 0;
    while (size < text.len && (isalnum((uint8_t)text.ptr[size]) || text.ptr[size] == '_' ||
                               text.ptr[size] == '-' || text.ptr[size] & 0x80))
        size++;
    return size && (isdigit((uint8_t)*text.ptr) || *text.ptr == '-') ? 0 : size;
}

size_t scripting_variable_size(Str text, size_t offset) {
    if (!str_starts_with(rest_of(text, offset), STR("$("))) return 0;
    size_t size = name_size(rest_of(text, offset + 2));
    return size && str_starts_with(rest_of(text, offset + 2 + size), STR(")")) ? size + 3 : 0;
}

static Str variable_name(Str reference) { return str_slice(reference, 2, reference.len - 1); }

bool batches_may_use(const Script *script, Str name) {
    Str text = script->text;
    for (size_t i = 0; i < text.len; i++) {
        size_t size = text.ptr[i] == '$' ? scripting_variable_size(text, i) : 0;
        if (size && str_equal_fold(variable_name(str_slice(text, i, i + size)), name)) return true;
        if (text.ptr[i] == ':' && i + 2 < text.len && tolower(text.ptr[i + 1]) == 'r' &&
            isblank(text.ptr[i + 2]))
            return true;
    }
    return false;
}

// Its pointer is null if the variable has no value.
static Str find_value(const Batches *b, Str name) {
    for (size_t i = b->settings->count; i--;) {
        if (str_equal_fold(b->settings->items[i].name, name)) return b->settings->items[i].value;
    }
    const char *inherited = getenv(str_to_c(b->arena, name));
    return inherited ? str_from(inherited) : (Str){0};
}

static bool check_size(const Batches *b, const Builder *text, Str place) {
    return text->len >> 20 < LARGEST_BATCH_MB ||
           FAIL(b->diag, E_LIMIT, pos_of(b, place), "this batch grows past the limit of %d MB",
                LARGEST_BATCH_MB);
}

static bool add_value(Batches *b, Str reference, Builder *out) {
    Str name = variable_name(reference), value = find_value(b, name);
    if (!value.ptr && !b->tolerant) {
        diag_set(b->diag, E_SCRIPTING, pos_of(b, reference),
                 "the scripting variable %.*s has no value", STR_ARG(reference));
        diag_hint(b->diag,
                  "Give it one by --set %.*s=VALUE or :setvar. If it is only text in a string, "
                  "write '$' + '('.",
                  STR_ARG(name));
        return false;
    }
    if (utf8_prefix(value, (Cpu){0}) != value.len) {
        return FAIL(b->diag, E_SCRIPTING, pos_of(b, reference),
                    "the value of %.*s is not UTF-8 text", STR_ARG(reference));
    }
    builder_add(out, value.ptr ? value : reference);
    return check_size(b, out, reference);
}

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
            TRY(add_value(b, str_slice(line, at, at + size), out));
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
    return check_size(b, &b->text, line);
}

static bool wrong_command(Batches *b, Str place, const char *form) {
    return FAIL(b->diag, E_SCRIPTING, pos_of(b, place), "this command is written as %s", form);
}

static bool is_blank_or_comment(Str text) {
    text = trim_blanks(text);
    return !text.len || str_starts_with(text, STR("--")) ||
           (str_starts_with(text, STR("/*")) && str_ends_with(text, STR("*/")));
}

// argument = text without blanks | text in double quotes, which are doubled inside it
// It ends the line. Its pointer is null if there is none.
static bool read_argument(Batches *b, Str text, const char *form, Str *out) {
    text = trim_blanks(text);
    *out = (Str){0};
    if (is_blank_or_comment(text)) return true;
    Builder value = {.arena = b->arena};
    bool is_quoted = *text.ptr == '"', is_closed = !is_quoted;
    size_t at = is_quoted;
    while (at < text.len && (is_quoted ? !is_closed : !is_blank_byte(text.ptr[at]))) {
        size_t size = scripting_variable_size(text, at);
        if (size) {
            TRY(add_value(b, str_slice(text, at, at + size), &value));
            at += size;
        } else if (is_quoted && text.ptr[at] == '"' &&
                   !str_starts_with(rest_of(text, ++at), STR("\""))) {
            is_closed = true;
        } else {
            builder_char(&value, text.ptr[at++]);
        }
    }
    *out = builder_str(&value);
    return (is_closed && is_blank_or_comment(rest_of(text, at))) || wrong_command(b, text, form);
}

static bool set_variable(Batches *b, Str text) {
    static const char form[] = ":setvar NAME \"VALUE\"";
    Setting setting = {.name = {text.ptr, name_size(text)}};
    Str rest = rest_of(text, setting.name.len);
    if (!setting.name.len || (rest.len && !is_blank_byte(*rest.ptr)))
        return wrong_command(b, text, form);
    TRY(read_argument(b, rest, form, &setting.value));
    setting.name = str_copy(b->arena, setting.name);
    APPEND(b->arena, b->settings, setting);
    return true;
}

static bool include_file(Batches *b, Str text) {
    static const char form[] = ":r \"FILE\"";
    Str name;
    Pos pos = pos_of(b, text);
    TRY(read_argument(b, text, form, &name) && (name.len || wrong_command(b, text, form)));
    if (b->tolerant && memmem(name.ptr, name.len, "$(", 2)) return true;
    if (!b->include) return fail_unsupported(b->diag, pos, ":r here");
    if (b->files.count > MOST_NESTED_FILES || ++b->includes > MOST_INCLUDES) {
        diag_set(b->diag, E_LIMIT, pos,
                 ":r is nested more than %d deep, or used more than %d times", MOST_NESTED_FILES,
                 MOST_INCLUDES);
        diag_hint(b->diag, "Does a script include itself?");
        return false;
    }
    Script *script = NEW(b->arena, Script);
    TRY(diag_at(b->diag, pos, b->include(b->arena, pos.script, name, script, b->diag)));
    APPEND(b->arena, &b->files, (File){script, .line = 1});
    return true;
}

static Str take_word(Str *text) {
    Str word = {text->ptr, name_size(*text)};
    *text = trim_blanks(rest_of(*text, word.len));
    return word;
}

// `text` follows the colon.
static bool run_command(Batches *b, Str text) {
    Str rest = text, word = take_word(&rest);
    if (words_contain("setvar", word, true)) return set_variable(b, rest);
    if (words_contain("r", word, true)) return include_file(b, rest);
    if (words_contain("on", word, true)) {
        bool is_on_error = words_contain("error", take_word(&rest), true);
        Str action = take_word(&rest);
        if (!is_on_error || !words_contain("exit ignore", action, true) ||
            !is_blank_or_comment(rest))
            return wrong_command(b, text, ":on error exit");
        return b->tolerant || words_contain("exit", action, true) ||
               fail_unsupported(b->diag, pos_of(b, text), ":on error ignore");
    }
    if (!words_contain(
            "connect ed error exit help list listvar out perftrace quit reset serverlist xml", word,
            true)) {
        return FAIL(b->diag, E_SCRIPTING, pos_of(b, text), "sqlcmd has no command :%.*s",
                    STR_ARG(word));
    }
    return b->tolerant ||
           fail_unsupported(b->diag, pos_of(b, text),
                            str_format(b->arena, "sqlcmd's :%.*s", STR_ARG(word)).ptr);
}

// go = "GO" [ count | variable ] [ ";" ] [ comment ]. Gives the count as written.
static bool is_go(Str line, Str *count) {
    TRY(line.len >= 2 && tolower(line.ptr[0]) == 'g' && tolower(line.ptr[1]) == 'o');
    Str rest = trim_blanks(rest_of(line, 2));
    *count = (Str){rest.ptr, scripting_variable_size(rest, 0)};
    while (count->len < rest.len && is_digit_byte(rest.ptr[count->len])) count->len++;
    TRY(!count->len || is_blank_byte(line.ptr[2]));
    rest = trim_blanks(rest_of(rest, count->len));
    return is_blank_or_comment(rest_of(rest, str_starts_with(rest, STR(";"))));
}

static bool read_count(Batches *b, Str written, int64_t *times) {
    if (!written.len || (b->tolerant && *written.ptr == '$')) return true;
    Str text;
    Int128 count;
    TRY(read_argument(b, written, "GO COUNT", &text));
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
            TRY(run_command(b, rest_of(bare, 1)));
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
        if (trim_blanks(b->batch->text).len) *out = b->batch;
    }
    return true;
}
