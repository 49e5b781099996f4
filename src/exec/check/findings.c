// Keeps a script's findings in order, and gives each a cause to be counted under.
#include <ctype.h>

#include "exec/check/review.h"

static const struct {
    ErrorCode code;
    const char *cause;
} error_causes[] = {
    {E_SYNTAX, "syntax errors"},
    {E_UNKNOWN_COLUMN, "unknown columns"},
    {E_UNKNOWN_VARIABLE, "undeclared variables"},
    {E_UNKNOWN_FUNCTION, "unknown functions"},
    {E_TYPE_MISMATCH, "types that do not fit"},
};

bool is_missing_object(ErrorCode code) {
    return code == E_UNKNOWN_OBJECT || code == E_UNKNOWN_PROCEDURE ||
           code == E_UNKNOWN_USER_FUNCTION || code == E_UNKNOWN_EXTERNAL ||
           code == E_NOTHING_TO_DROP;
}

// What is lacking, from "tarn does not support X yet". Any other message stays whole.
static Str subject_of(Str message) {
    Str opening = STR("tarn does not support "), ending = STR(" yet");
    if (!str_starts_with(message, opening)) return message;
    return str_slice(message, opening.len,
                     message.len - (str_ends_with(message, ending) ? ending.len : 0));
}

// Leaves out what differs from one script to the next: whatever is quoted, and variables.
static Str without_names(Arena *arena, Str message) {
    Builder out = {.arena = arena};
    for (size_t i = 0; i < message.len; i++) {
        char byte = message.ptr[i];
        bool starts_word = !i || !isalnum((uint8_t)message.ptr[i - 1]);
        const char *closer = starts_word && (byte == '\'' || byte == '"')
                                 ? memchr(message.ptr + i + 1, byte, message.len - i - 1)
                                 : NULL;
        if (closer) i = (size_t)(closer - message.ptr);
        bool is_variable = starts_word && byte == '@' && message.ptr[i + 1] != '@';
        while (is_variable && i + 1 < message.len && message.ptr[i + 1] != ' ') i++;
        builder_add(&out, closer || is_variable ? STR("...") : (Str){&byte, 1});
    }
    return builder_str(&out);
}

static Str cause_of(Arena *arena, FindingKind kind, const Diag *diag) {
    if (kind == FINDING_INPUT) return STR("input files that are not here");
    if (kind == FINDING_NOTE && diag->code == E_NAME_TAKEN)
        return STR("objects that exist already");
    if (kind == FINDING_ERROR && is_missing_object(diag->code)) {
        return STR("objects that neither the lake nor a script has");
    }
    for (size_t i = 0; kind == FINDING_ERROR && i < COUNT_OF(error_causes); i++) {
        if (error_causes[i].code == diag->code) return str_from(error_causes[i].cause);
    }
    Str subject = subject_of(str_from(diag->message));
    const char *quote = memchr(subject.ptr, '\'', subject.len);
    bool is_member = str_starts_with(subject, STR("user code (the member"));
    if (str_starts_with(subject, STR("user code (")) && quote && !is_member) {
        return str_format(arena, "%.*s)", (int)(quote - 1 - subject.ptr), subject.ptr);
    }
    return kind == FINDING_UNSUPPORTED ? str_copy(arena, subject) : without_names(arena, subject);
}

void finding_add(Arena *arena, CheckedScript *script, FindingKind kind, const Diag *diag) {
    Location at = pos_locate(diag->pos);
    if (!diag->pos.script) at.file = script->script.name;
    EACH (other, script->findings) {
        bool is_same_place = other->line == at.line && str_equal(other->file, at.file);
        if (str_is(other->message, diag->message) &&
            (is_same_place || kind == FINDING_INPUT || kind == FINDING_UNCHECKED ||
             is_missing_object(diag->code))) {
            return;
        }
    }
    size_t place = script->findings.count;
    for (size_t i = place; i-- > 0;) {
        const Finding *other = &script->findings.items[i];
        if (!str_equal(other->file, at.file) || other->line < at.line) break;
        if (other->line > at.line || other->column > at.column) place = i;
    }
    PUSH(arena, &script->findings);
    Finding *finding = &script->findings.items[place];
    memmove(finding + 1, finding, (script->findings.count - 1 - place) * sizeof *finding);
    *finding = (Finding){.kind = kind,
                         .file = str_copy(arena, at.file),
                         .line = at.line,
                         .column = at.column,
                         .number = script->dialect == DIALECT_TSQL ? diag->number : 0,
                         .message = str_copy(arena, str_from(diag->message)),
                         .hint = str_copy(arena, str_from(diag->hint)),
                         .cause = cause_of(arena, kind, diag)};
}
