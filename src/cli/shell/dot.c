// The shell's own commands.
#include "cli/messages.h"
#include "cli/script.h"
#include "cli/shell/shell.h"

static bool use_usql(Shell *shell, Arena *arena, Str argument, Diag *diag) {
    (void)arena, (void)argument;
    TRY(connection_may_run_usql(shell->connection, diag));
    shell->dialect = DIALECT_USQL;
    return true;
}

static bool use_tsql(Shell *shell, Arena *arena, Str argument, Diag *diag) {
    (void)arena, (void)argument, (void)diag;
    shell->dialect = DIALECT_TSQL;
    return true;
}

static bool read_script(Shell *shell, Arena *arena, Str name, Diag *diag) {
    arena = shell->program->arena;  // The job record points into the script.
    Options options = {0};
    options.has_dialect = !script_name_dialect(name, &options.dialect);
    options.dialect = shell->dialect;
    LoadedScript *loaded = NEW(arena, LoadedScript);
    return script_load(arena, &options, str_copy(arena, name), loaded, diag) &&
           connection_run(shell->connection, &loaded->script, loaded->dialect, diag);
}

static bool set_format(Shell *shell, Arena *arena, Str name, Diag *diag) {
    (void)arena;
    return result_format_named(name, &shell->program->options.format) ||
           FAIL(diag, E_USAGE, NOWHERE, ".format takes table, csv or json");
}

static bool set_timer(Shell *shell, Arena *arena, Str state, Diag *diag) {
    (void)arena;
    if (!words_contain("on off", state, true))
        return FAIL(diag, E_USAGE, NOWHERE, ".timer takes on or off");
    shell->shows_time = str_equal_fold(state, STR("on"));
    return true;
}

static bool reset(Shell *shell, Arena *arena, Str argument, Diag *diag) {
    (void)arena, (void)argument, (void)diag;
    shell_forget_usql(shell);
    return true;
}

static bool quit(Shell *shell, Arena *arena, Str argument, Diag *diag) {
    (void)arena, (void)argument, (void)diag;
    shell->leaving = true;
    return true;
}

static bool help(Shell *shell, Arena *arena, Str argument, Diag *diag) {
    (void)shell, (void)argument;
    Builder out = {.arena = arena};
    for (const DotCommand *c = dot_commands; c->name; c++) {
        Str form = str_format(arena, "%s %s", c->name, c->argument);
        builder_format(&out, "%-24.*s%s\n", STR_ARG(form), c->help);
    }
    builder_add(&out, STR("\nEnter runs an entry that ends in ; or a line of GO. Alt-Enter adds a "
                          "line.\nTab completes, Ctrl-R searches the history, Ctrl-C cancels and "
                          "Ctrl-D leaves.\nIn U-SQL, a SELECT or a rowset's name shows rows.\n"));
    return print_output(builder_str(&out), diag);
}

const DotCommand dot_commands[] = {
    {".tables", "[TEXT]", "List the tables and views, or those with TEXT in the name.",
     shell_list_tables},
    {".describe", "NAME", "Show the columns of a table, a view or a rowset.", shell_describe},
    {".usql", "", "Take U-SQL from now on.", use_usql},
    {".tsql", "", "Take T-SQL from now on.", use_tsql},
    {".read", "FILE", "Run a script.", read_script},
    {".format", "table|csv|json", "Choose how results print.", set_format},
    {".timer", "on|off", "Show how long each entry takes.", set_timer},
    {".reset", "", "Forget U-SQL's rowsets, variables and USE.", reset},
    {".help", "", "Show this.", help},
    {".quit", "", "Leave. An open transaction is rolled back.", quit},
    {".exit", "", "The same.", quit},
    {0},
};

static bool run_command(Shell *shell, const DotCommand *c, Str argument, Diag *diag) {
    if (argument.len ? !*c->argument : *c->argument && *c->argument != '[')
        return FAIL(diag, E_USAGE, NOWHERE, "%s takes %s", c->name,
                    *c->argument ? c->argument : "no argument");
    Arena *arena = arena_open(NULL);
    bool ok = c->run(shell, arena, argument, diag);
    arena_close(arena);
    return ok;
}

bool shell_run_dot_command(Shell *shell, Str text, Diag *diag) {
    text = trim_space(text);
    if (str_ends_with(text, STR(";"))) text.len--;
    size_t size = 0;
    while (size < text.len && (unsigned char)text.ptr[size] > ' ') size++;
    Nearest nearest = {.wanted = {text.ptr, size}};
    for (const DotCommand *c = dot_commands; c->name; c++) {
        if (str_equal_fold(nearest.wanted, str_from(c->name)))
            return run_command(shell, c, trim_space(str_slice(text, size, text.len)), diag);
        nearest_offer(&nearest, str_from(c->name));
    }
    diag_set(diag, E_USAGE, NOWHERE, "unknown command %s", diag_show(nearest.wanted).text);
    diag_hint(diag, ".help lists the commands.");
    diag_suggest(diag, &nearest);
    return false;
}
