#include "tsql/parse/sqlcmd.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "convert/parse.h"

enum { MOST_NESTED_FILES = 32, MOST_INCLUDES = 10000, LARGEST_BATCH_MB = 256 };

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

bool sqlcmd_check_size(const Batches *b, const Builder *text, Str place) {
    return text->len >> 20 < LARGEST_BATCH_MB ||
           FAIL(b->diag, E_LIMIT, pos_of(b, place), "this batch grows past the limit of %d MB",
                LARGEST_BATCH_MB);
}

bool sqlcmd_add_value(Batches *b, Str reference, Builder *out) {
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
    return sqlcmd_check_size(b, out, reference);
}

static bool wrong_command(Batches *b, Str place, const char *form) {
    return FAIL(b->diag, E_SCRIPTING, pos_of(b, place), "this command is written as %s", form);
}

bool sqlcmd_is_blank_or_comment(Str text) {
    text = trim_blanks(text);
    return !text.len || str_starts_with(text, STR("--")) ||
           (str_starts_with(text, STR("/*")) && str_ends_with(text, STR("*/")));
}

// argument = text without blanks | text in double quotes, which are doubled inside it
// It ends the line. Its pointer is null if there is none.
bool sqlcmd_read_argument(Batches *b, Str text, const char *form, Str *out) {
    text = trim_blanks(text);
    *out = (Str){0};
    if (sqlcmd_is_blank_or_comment(text)) return true;
    Builder value = {.arena = b->arena};
    bool is_quoted = *text.ptr == '"', is_closed = !is_quoted;
    size_t at = is_quoted;
    while (at < text.len && (is_quoted ? !is_closed : !is_blank_byte(text.ptr[at]))) {
        size_t size = scripting_variable_size(text, at);
        if (size) {
            TRY(sqlcmd_add_value(b, str_slice(text, at, at + size), &value));
            at += size;
        } else if (is_quoted && text.ptr[at] == '"' &&
                   !str_starts_with(rest_of(text, ++at), STR("\""))) {
            is_closed = true;
        } else {
            builder_char(&value, text.ptr[at++]);
        }
    }
    *out = builder_str(&value);
    return (is_closed && sqlcmd_is_blank_or_comment(rest_of(text, at))) ||
           wrong_command(b, text, form);
}

static bool set_variable(Batches *b, Str text) {
    static const char form[] = ":setvar NAME \"VALUE\"";
    Setting setting = {.name = {text.ptr, name_size(text)}};
    Str rest = rest_of(text, setting.name.len);
    if (!setting.name.len || (rest.len && !is_blank_byte(*rest.ptr)))
        return wrong_command(b, text, form);
    TRY(sqlcmd_read_argument(b, rest, form, &setting.value));
    setting.name = str_copy(b->arena, setting.name);
    APPEND(b->arena, b->settings, setting);
    return true;
}

static bool include_file(Batches *b, Str text) {
    static const char form[] = ":r \"FILE\"";
    Str name;
    Pos pos = pos_of(b, text);
    TRY(sqlcmd_read_argument(b, text, form, &name) && (name.len || wrong_command(b, text, form)));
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

bool sqlcmd_run_command(Batches *b, Str text) {
    Str rest = text, word = take_word(&rest);
    if (words_contain("setvar", word, true)) return set_variable(b, rest);
    if (words_contain("r", word, true)) return include_file(b, rest);
    if (words_contain("on", word, true)) {
        bool is_on_error = words_contain("error", take_word(&rest), true);
        Str action = take_word(&rest);
        if (!is_on_error || !words_contain("exit ignore", action, true) ||
            !sqlcmd_is_blank_or_comment(rest))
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
