#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/utf8.h"

#define ERROR_ROW(code, status, number) [code] = {status, number},
static const struct { int exit_status, tsql_number; } errors[] = {ERROR_CODES(ERROR_ROW)};

int error_exit_status(ErrorCode code) { return errors[code].exit_status; }

enum { LINE_MARK_BYTES = 256 };

static int count_line_ends(Str text, size_t from, size_t to) {
    int count = 0;
    for (size_t i = from; i < to; i++)
        count += ends_line(text.ptr[i], i + 1 < text.len ? text.ptr[i + 1] : 0);
    return count;
}

// Each mark counts the ends of lines up to the end of its piece of the text.
void script_index_lines(Arena *arena, Script *script) {
    int count = 0;
    for (size_t end = LINE_MARK_BYTES; end <= script->text.len; end += LINE_MARK_BYTES) {
        count += count_line_ends(script->text, end - LINE_MARK_BYTES, end);
        APPEND(arena, &script->line_marks, count);
    }
}

int pos_line_in_text(Pos pos) {
    const Script *script = pos.script;
    size_t end = MIN(pos.offset, script->text.len);
    size_t marks = MIN(end / LINE_MARK_BYTES, script->line_marks.count);
    return 1 + (marks ? script->line_marks.items[marks - 1] : 0) +
           count_line_ends(script->text, marks * LINE_MARK_BYTES, end);
}

Origin pos_origin(Pos pos, size_t *end) {
    Origin origin = {.name = pos.script->name, .line = 1};
    *end = pos.script->text.len;
    EACH (later, pos.script->origins) {
        if (later->offset > pos.offset) {
            *end = later->offset;
            break;
        }
        origin = *later;
    }
    return origin;
}

int pos_line(Pos pos) {
    Origin origin = pos_origin(pos, &(size_t){0});
    return origin.line + pos_line_in_text(pos) - pos_line_in_text((Pos){pos.script, origin.offset});
}

Location pos_locate(Pos pos) {
    if (!pos.script) return (Location){0};
    Str text = pos.script->text;
    pos.offset = MIN(pos.offset, text.len);  // Another process may have the text.
    Origin origin = pos_origin(pos, &(size_t){0});
    Location at = {.file = origin.name, .line = pos_line(pos), .column = 1};
    size_t start = pos.offset, end = pos.offset;
    for (; start > origin.offset; start--) {
        if (ends_line(text.ptr[start - 1], start < text.len ? text.ptr[start] : 0)) break;
        at.column += !utf8_continues(text.ptr[start - 1]);
    }
    while (end < text.len && text.ptr[end] != '\n' && text.ptr[end] != '\r') end++;
    at.text = str_slice(text, start, end);
    at.offset = pos.offset - start;
    return at;
}

void diag_set(Diag *diag, ErrorCode code, Pos pos, const char *format, ...) {
    // The arguments may quote the old message.
    Diag fresh = {.code = code, .pos = pos, .number = errors[code].tsql_number};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *diag = fresh;
}

void diag_hint(Diag *diag, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diag->hint, sizeof diag->hint, format, arguments);
    va_end(arguments);
}

void diag_trail(Diag *diag, const char *format, ...) {
    size_t used = strlen(diag->trail), room = sizeof diag->trail - used;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(diag->trail + used, room, format, arguments) >= room)
        diag->trail[used] = 0;
    va_end(arguments);
}

void diag_suggest(Diag *diag, const Nearest *nearest) {
    if (nearest->best.len) diag_hint(diag, "Did you mean '%.*s'?", STR_ARG(nearest->best));
}

// The password of a URL, or else all from its signature on. Empty if it has neither.
static Str secret_in_url(Str text) {
    const char *at = text.len ? memmem(text.ptr, text.len, "://", 3) : NULL;
    if (!at) return (Str){0};
    const char *end = text.ptr + text.len;
    for (at += 3; at < end && *at != ':' && *at != '/';) at++;
    const char *past_port = at < end && *at == ':' ? at + 1 : end;
    while (past_port < end && *past_port >= '0' && *past_port <= '9') past_port++;
    const char *host = memrchr(past_port, '@', (size_t)(end - past_port));
    if (host && *past_port != '/') return (Str){at + 1, (size_t)(host - at - 1)};
    for (; at < end; at++) {
        Str rest = {at + 1, (size_t)(end - at - 1)};
        if ((*at == '?' || *at == '&') && str_starts_with(rest, STR("sig=")))
            return str_slice(rest, STR("sig=").len, rest.len);
    }
    return (Str){0};
}

Shown diag_show(Str value) {
    enum { SHOWN_BYTES = 240 };  // Enough for a long path.
    Shown shown = {"\""};
    size_t used = 1;
    Str secret = secret_in_url(value);
    while (value.len && used < SHOWN_BYTES) {
        if (secret.len && value.ptr == secret.ptr) {
            used += (size_t)sprintf(shown.text + used, "***");
            value = str_slice(value, secret.len, value.len);
            continue;
        }
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)value.ptr, (ssize_t)value.len, &point);
        if (size > 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC) {
            used += (size_t)sprintf(shown.text + used, "%.*s", (int)size, value.ptr);
        } else {
            used += (size_t)sprintf(shown.text + used, "\\x%02X", (uint8_t)value.ptr[0]);
            size = 1;
        }
        value = str_slice(value, (size_t)size, value.len);
    }
    sprintf(shown.text + used, value.len ? "\"..." : "\"");
    return shown;
}
