#include "cli/script.h"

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
    if (ok && !zero) return true;
    if (zero) script->text.len = (size_t)(zero - text);
    diag_set(diag, E_SYNTAX, (Pos){script, (uint32_t)script->text.len},
             "the script is not %s text from here on", is_utf16 ? "UTF-16" : "UTF-8");
    diag_hint(diag, "%sSave it as UTF-8, or as UTF-16 with a byte order mark.",
              is_utf16 || zero ? "" : "It may be in a legacy code page, such as Windows-1252. ");
    return false;
}

bool script_name_dialect(Str name, Dialect *out) {
    *out = str_ends_with_fold(name, STR(".usql")) ? DIALECT_USQL : DIALECT_TSQL;
    return *out == DIALECT_USQL || str_ends_with_fold(name, STR(".sql")) ||
           str_ends_with_fold(name, STR(".dsql"));
}

bool script_choose_dialect(const Options *options, Str name, Dialect *out, Diag *diag) {
    *out = options->dialect;
    if (options->has_dialect || script_name_dialect(name, out)) return true;
    diag_set(diag, E_USAGE, NOWHERE, "the name %s does not tell the script's language",
             diag_show(name).text);
    diag_hint(diag, "End it in .usql or .sql, or give --dialect usql or --dialect tsql.");
    return false;
}

bool script_load(Arena *arena, const Options *options, Str name, LoadedScript *out, Diag *diag) {
    *out = (LoadedScript){.script.name = name};
    return script_choose_dialect(options, name, &out->dialect, diag) &&
           read_file(arena, &out->script, diag) && decode(arena, &out->script, diag);
}

bool script_from_text(Arena *arena, Str name, Str text, Script *out, Diag *diag) {
    *out = (Script){.name = name, .text = text};
    return decode(arena, out, diag);
}

bool scripts_load(Arena *arena, const Options *options, LoadedScripts *out, Diag *diag) {
    size_t count = options->arguments.count;
    *out = (LoadedScripts){NEW_ARRAY(arena, LoadedScript, count), count, count};

    for (size_t i = 0; i < count; i++) {
        TRY(script_load(arena, options, options->arguments.items[i], &out->items[i], diag));
    }
    return true;
}

bool scripts_use_settings(LoadedScripts scripts, Settings settings, Diag *diag) {
    EACH (setting, settings) {
        bool used = false;
        EACH (loaded, scripts)
            used = used || script_may_use(&loaded->script, loaded->dialect, setting->name);
        if (used) continue;
        diag_set(diag, E_USAGE, NOWHERE,
                 "--set %.*s: no script declares or uses a variable of that name",
                 STR_ARG(setting->name));
        diag_hint(diag,
                  "T-SQL reads it as $(%.*s). U-SQL declares it, and its names are case-sensitive.",
                  STR_ARG(setting->name));
        return false;
    }
    return true;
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
    if (read_file(arena, out, diag)) return decode(arena, out, diag);
    if (diag->code == E_USAGE) diag->code = E_SCRIPTING;
    return false;
}
