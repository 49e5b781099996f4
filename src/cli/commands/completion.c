// `tarn completion SHELL`: a completion script, made from the commands' rows.
#include "cli/command.h"
#include "cli/messages.h"

typedef enum { TAKES_NOTHING, TAKES_TEXT, TAKES_FILE, TAKES_FOLDER, TAKES_CHOICE } Takes;

static Takes takes(const char *value) {
    if (!value) return TAKES_NOTHING;
    if (strchr(value, '|')) return TAKES_CHOICE;
    if (!strcmp(value, "DIR")) return TAKES_FOLDER;
    bool is_file = strstr(value, "FILE") || strstr(value, "SCRIPT") || strstr(value, "PATH") ||
                   strstr(value, "RECORD");
    return is_file ? TAKES_FILE : TAKES_TEXT;
}

static const char *choices(Arena *arena, const char *value) {
    char *words = arena_copy(arena, value, strlen(value) + 1);
    for (char *bar = words; (bar = strchr(bar, '|'));) *bar = ' ';
    return words;
}

// A sentence of help, without the characters that the shells' quoting would need care for.
static const char *brief(Arena *arena, const char *help) {
    const char *end = strstr(help, ". ");
    Builder out = {.arena = arena};
    for (const char *c = help; *c && c != end; c++) {
        if (!strchr("'\\[]", *c) && (*c != '.' || c[1])) builder_char(&out, *c);
    }
    return str_to_c(arena, builder_str(&out));
}

static void add_bash_reply(Builder *out, const char *value) {
    switch (takes(value)) {
    case TAKES_FILE: builder_add(out, STR("compopt -o default")); break;
    case TAKES_FOLDER: builder_add(out, STR("compopt -o dirnames")); break;
    case TAKES_CHOICE: builder_format(out, "words='%s'", choices(out->arena, value)); break;
    default: break;
    }
    builder_add(out, STR(" ;;\n"));
}

static void add_bash(Builder *out) {
    builder_add(out, STR("_tarn() {\n    local words= command=${COMP_WORDS[1]}\n"
                         "    ((COMP_CWORD > 1)) || command=\n    case $command,$3,$2 in\n"
                         "    ,* | help,*) words='"));
    for (const Command *const *c = commands; *c; c++) builder_format(out, "%s ", (*c)->name);
    builder_add(out, STR("' ;;\n"));
    for (const Command *const *c = commands; *c; c++) {
        CommandOptions options = command_options(out->arena, *c);
        EACH (option, options) {
            if (!option->value) continue;
            builder_format(out, "    %s,--%s,*) ", (*c)->name, option->name);
            add_bash_reply(out, option->value);
        }
        builder_format(out, "    %s,*,-*) words='--help", (*c)->name);
        EACH (option, options) builder_format(out, " --%s", option->name);
        builder_format(out, "' ;;\n    %s,*) ", (*c)->name);
        add_bash_reply(out, (*c)->arguments);
    }
    builder_add(out, STR("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
                         "}\ncomplete -F _tarn tarn\n"));
}

static void add_zsh_action(Builder *out, const char *value) {
    switch (takes(value)) {
    case TAKES_FILE: builder_add(out, STR(": :_files")); break;
    case TAKES_FOLDER: builder_add(out, STR(": :_files -/")); break;
    case TAKES_CHOICE: builder_format(out, ": :(%s)", choices(out->arena, value)); break;
    case TAKES_TEXT: builder_add(out, STR(": : ")); break;
    case TAKES_NOTHING: break;
    }
    builder_char(out, '\'');
}

static void add_zsh(Builder *out) {
    builder_add(out, STR("#compdef tarn\nif ((CURRENT == 2)); then\n    local -a names=(\n"));
    for (const Command *const *c = commands; *c; c++)
        builder_format(out, "        '%s:%s'\n", (*c)->name, brief(out->arena, (*c)->summary));
    builder_add(out, STR("    )\n    _describe command names\n    return\nfi\n"
                         "shift words\n((CURRENT--))\ncase $words[1] in\n"));
    for (const Command *const *c = commands; *c; c++) {
        builder_format(out, "%s) _arguments --help", (*c)->name);
        CommandOptions options = command_options(out->arena, *c);
        EACH (option, options) {
            builder_format(out, " \\\n    '*--%s[%s]", option->name,
                           brief(out->arena, option->help));
            add_zsh_action(out, option->value);
        }
        if ((*c)->arguments) {
            builder_add(out, STR(" \\\n    '*"));
            add_zsh_action(out, (*c)->arguments);
        }
        builder_add(out, STR(" ;;\n"));
    }
    builder_add(out, STR("esac\n"));
}

static void add_fish_source(Builder *out, const char *value) {
    switch (takes(value)) {
    case TAKES_FILE: builder_add(out, STR(" -F")); break;
    case TAKES_FOLDER: builder_add(out, STR(" -a '(__fish_complete_directories)'")); break;
    case TAKES_CHOICE: builder_format(out, " -a '%s'", choices(out->arena, value)); break;
    default: builder_add(out, STR(" -f")); break;
    }
    builder_char(out, '\n');
}

static void add_fish(Builder *out) {
    builder_add(out, STR("complete -c tarn -f\n"));
    for (const Command *const *c = commands; *c; c++) {
        builder_format(out, "complete -c tarn -n __fish_use_subcommand -a %s -d '%s'\n", (*c)->name,
                       brief(out->arena, (*c)->summary));
        Str start = str_format(out->arena, "complete -c tarn -n '__fish_seen_subcommand_from %s'",
                               (*c)->name);
        builder_add(out, start);
        add_fish_source(out, (*c)->arguments);
        CommandOptions options = command_options(out->arena, *c);
        EACH (option, options) {
            const char *needs = takes(option->value) == TAKES_FILE ? " -r"
                                : option->value                    ? " -x"
                                                                   : "";
            builder_format(out, "%.*s -l %s%s -d '%s'", STR_ARG(start), option->name, needs,
                           brief(out->arena, option->help));
            add_fish_source(out, option->value);
        }
    }
}

static bool print_script(Program *p, Diag *diag) {
    Str shell = p->options.arguments.items[0];
    Builder out = {.arena = p->arena};
    if (str_is(shell, "bash")) add_bash(&out);
    if (str_is(shell, "zsh")) add_zsh(&out);
    if (str_is(shell, "fish")) add_fish(&out);
    if (out.len) return print_output(builder_str(&out), diag);
    return FAIL(diag, E_USAGE, NOWHERE, "tarn completion takes bash, zsh or fish, not %s",
                diag_show(shell).text);
}

const Command completion_command = {
    .name = "completion",
    .arguments = "bash|zsh|fish",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Print a completion script for a shell.",
    .details = "An installed tarn has put these where the shells look.",
    .examples = "source <(tarn completion bash)\n",
    .shared = "",
    .run = print_script,
};
