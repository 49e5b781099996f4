#include "cli/script.h"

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
           script_read(arena, name, &out->script, diag);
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
