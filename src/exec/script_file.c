#include "exec/script_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <unistd.h>

#include "convert/unicode.h"

enum { LARGEST_SCRIPT_MB = 256 };

static bool read_all(Arena *arena, Str name, FILE *file, Str *out, Diag *diag) {
    Builder text = {.arena = arena};
    for (size_t got; (got = fread(builder_reserve(&text, BUFSIZ), 1, BUFSIZ, file));) {
        text.len += got;
        if (text.len >> 20 >= LARGEST_SCRIPT_MB)
            return FAIL(diag, E_LIMIT, NOWHERE, "%.*s is over the limit of %d MB for a script",
                        STR_ARG(name), LARGEST_SCRIPT_MB);
    }
    *out = builder_str(&text);
    return !ferror(file) ||
           FAIL(diag, E_USAGE, NOWHERE, "cannot read %.*s: %s", STR_ARG(name), strerror(errno));
}

static bool read_file(Arena *arena, Script *script, Diag *diag) {
    if (str_is(script->name, "-")) {
        script->name = STR("<stdin>");
        return read_all(arena, script->name, stdin, &script->text, diag);
    }
    FILE *file = fopen(str_to_c(arena, script->name), "rbe");
    if (!file)
        return FAIL(diag, E_USAGE, NOWHERE, "cannot open %.*s: %s", STR_ARG(script->name),
                    strerror(errno));
    bool ok = read_all(arena, script->name, file, &script->text, diag);
    fclose(file);
    return ok;
}

static bool decode(Arena *arena, Script *script, Diag *diag) {
    Str raw = script->text;
    bool is_utf16 = str_starts_with(raw, STR("\xFF\xFE")) || str_starts_with(raw, STR("\xFE\xFF"));
    if (str_starts_with(raw, STR("\xEF\xBB\xBF"))) raw = str_slice(raw, 3, raw.len);
    size_t room = 2 * raw.len;
    char *from = (char *)raw.ptr, *text = arena_alloc(arena, room + 1), *to = text;
    iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16" : "UTF-8");
    bool ok = iconv(converter, &from, &raw.len, &to, &room) != (size_t)-1;
    iconv_close(converter);
    script->text = (Str){text, utf8_prefix((Str){text, (size_t)(to - text)}, cpu_probe())};
    ok &= text + script->text.len == to;
    const char *zero = memchr(text, 0, script->text.len);
    if (ok && !zero) {
        script_index_lines(arena, script);
        return true;
    }
    if (zero) script->text.len = (size_t)(zero - text);
    diag_set(diag, E_SYNTAX, (Pos){script, (uint32_t)script->text.len},
             "the script is not %s text from here on", is_utf16 ? "UTF-16" : "UTF-8");
    diag_hint(diag, "%sSave it as UTF-8, or as UTF-16 with a byte order mark.",
              is_utf16 || zero ? "" : "It may be in a legacy code page, such as Windows-1252. ");
    return false;
}

bool script_from_text(Arena *arena, Str name, Str text, Script *out, Diag *diag) {
    *out = (Script){.name = name, .text = text};
    return decode(arena, out, diag);
}

bool script_read(Arena *arena, Str name, Script *out, Diag *diag) {
    *out = (Script){.name = name};
    return read_file(arena, out, diag) && decode(arena, out, diag);
}

bool script_include(Arena *arena, const Script *from, Str name, Script *out, Diag *diag) {
    char *path = (char *)str_to_c(arena, name);
    for (char *slash = path; (slash = strchr(slash, '\\'));) *slash = '/';
    const char *folder_end = memrchr(from->name.ptr, '/', from->name.len);
    *out = (Script){.name = str_is(name, "-") ? STR("./-") : str_from(path)};
    if (*path != '/' && folder_end && access(path, F_OK)) {
        out->name =
            str_format(arena, "%.*s/%s", (int)(folder_end - from->name.ptr), from->name.ptr, path);
    }
    if (script_read(arena, out->name, out, diag)) return true;
    if (diag->code == E_USAGE) diag->code = E_SCRIPTING;
    return false;
}

bool setting_parse(Str text, Setting *out) {
    str_take_byte(&text, '@');
    const char *equals = memchr(text.ptr, '=', text.len);
    TRY(equals && equals > text.ptr);
    size_t size = (size_t)(equals - text.ptr);
    *out = (Setting){{text.ptr, size}, str_slice(text, size + 1, text.len)};
    return true;
}
