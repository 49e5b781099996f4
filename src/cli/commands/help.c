// `tarn help [COMMAND]`, which `--help` and `--version` stand for.
#include "base/version.h"
#include "cli/command.h"
#include "cli/manual.h"
#include "cli/messages.h"

enum { WIDTH = 80, HELP_COLUMN = 28 };

// Goes on from `column`, and starts later lines at `indent`.
static void add_wrapped(Builder *out, const char *text, size_t column, size_t indent) {
    for (bool first = true; *text; first = false) {
        size_t size = strcspn(text, " ");
        if (!first && column + 1 + size > WIDTH) {
            builder_format(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!first) {
            builder_char(out, ' ');
            column++;
        }
        builder_add(out, (Str){text, size});
        column += size;
        text += size + strspn(text + size, " ");
    }
    builder_char(out, '\n');
}

static void add_entry(Builder *out, const char *prefix, const char *name, const char *value,
                      const char *help) {
    Str term = str_format(out->arena, "  %s%s %s ", prefix, name, value ? value : "");
    builder_format(out, "%-*.*s", HELP_COLUMN, STR_ARG(term));
    add_wrapped(out, help, MAX(term.len, HELP_COLUMN), HELP_COLUMN);
}

static void add_option(Builder *out, const CommandOption *option) {
    add_entry(out, "--", option->name, option->value, option->help);
}

static void add_overview(Builder *out) {
    add_wrapped(out, tarn_summary, 0, 0);
    builder_add(out, STR("\nUsage: tarn COMMAND [ARGUMENT...] [OPTION...]\n\nCommands:\n"));
    for (const Command *const *c = commands; *c; c++)
        add_entry(out, "", (*c)->name, (*c)->arguments, (*c)->summary);
    builder_add(out, STR("\nOptions:\n"));
    for (const CommandOption *option = shared_options; option->name; option++)
        add_option(out, option);
    builder_add(out, STR("  --help, --version\n\n"
                         "For a command's own options and examples: tarn COMMAND --help\n"));
}

static void add_command(Builder *out, const Command *command) {
    builder_format(out, "Usage: tarn %s %s%s[OPTION...]\n\n", command->name,
                   command->arguments ? command->arguments : "", command->arguments ? " " : "");
    add_wrapped(out, command_description(out->arena, command), 0, 0);
    CommandOptions options = command_options(out->arena, command);
    if (options.count) builder_add(out, STR("\nOptions:\n"));
    EACH (option, options) add_option(out, option);
    if (command->examples) builder_add(out, STR("\nExamples:\n"));
    for (const char *line = command->examples; line && *line; line = strchr(line, '\n') + 1)
        builder_format(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
}

static bool help(Program *p, Diag *diag) {
    Builder out = {.arena = p->arena};
    const Command *command;
    if (given_text(&p->options, "version")) {
        builder_add(&out, STR("tarn " TARN_VERSION "\n"));
    } else if (given_text(&p->options, "man")) {
        add_man_page(&out);
    } else if (p->options.arguments.count) {
        TRY(command_find(p->options.arguments.items[0], &command, diag));
        add_command(&out, command);
    } else {
        add_overview(&out);
    }
    return print_output(builder_str(&out), diag);
}

const Command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .most_arguments = 1,
    .summary = "Describe tarn, or one command.",
    .examples = "tarn help run\ntarn help --man | man -l -\n",
    .shared = "",
    .options = (const CommandOption[]){{"man", NULL, "Print the man page's source."},
                                       {"version", NULL, "Print tarn's version."},
                                       {0}},
    .run = help,
};
