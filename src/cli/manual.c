#include "cli/manual.h"

#include "base/version.h"
#include "cli/command.h"

static const char ending[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B TARN_LAKE\nThe lake, if no \\-\\-lake is given.\n"
    ".TP\n.B TARN_PASSWORD\nThe password that tarn serve asks of its clients.\n"
    ".TP\n.B AZURE_*, AWS_*\nCredentials for a lake or mount that is a URL; see "
    "object\\-stores.md.\n"
    ".TP\n.B TARN_STORE_ATTEMPTS, TARN_STORE_TIMEOUT\n"
    "The attempts at a request to an object store, and the seconds after which one has stalled.\n"
    ".TP\n.B NO_COLOR\nIf it is set and not empty, tarn shows no colour and no progress bar.\n"
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nSuccess.\n"
    ".TP\n.B 1\nA script failed, or was interrupted. The failing job changed nothing.\n"
    ".TP\n.B 2\nThe command line was wrong.\n"
    ".TP\n.B 3\nA valid script or table needs something that tarn lacks.\n"
    ".SH SEE ALSO\n"
    "The manual, in share/doc/tarn of the installation.\n";

static void add_escaped(Builder *out, const char *text) {
    for (const char *c = text; c && *c; c++) {
        if (*c == '.' && out->ptr[out->len - 1] == '\n') builder_add(out, STR("\\&"));
        switch (*c) {
        case '-': builder_add(out, STR("\\-")); break;
        case '\\': builder_add(out, STR("\\e")); break;
        case '\'': builder_add(out, STR("\\(aq")); break;
        default: builder_char(out, *c); break;
        }
    }
}

static void add_term(Builder *out, const char *prefix, const char *name, const char *value) {
    builder_add(out, STR("\\fB"));
    add_escaped(out, prefix);
    add_escaped(out, name);
    builder_add(out, value ? STR("\\fR \\fI") : STR(""));
    add_escaped(out, value);
    builder_add(out, STR("\\fR\n"));
}

static void add_options(Builder *out, const CommandOption *options) {
    for (const CommandOption *option = options; option && option->name; option++) {
        builder_add(out, STR(".TP\n"));
        add_term(out, "--", option->name, option->value);
        add_escaped(out, option->help);
        builder_char(out, '\n');
    }
}

static void add_command(Builder *out, const Command *command) {
    builder_add(out, STR(".SS\n"));
    add_term(out, "tarn ", command->name, command->arguments);
    add_escaped(out, command_description(out->arena, command));
    builder_char(out, '\n');
    add_options(out, command->options);
    if (!command->examples) return;
    builder_add(out, STR(".PP\n.RS\n.EX\n"));
    add_escaped(out, command->examples);
    builder_add(out, STR(".EE\n.RE\n"));
}

void add_man_page(Builder *out) {
    builder_add(out, STR(".TH TARN 1 \"\" \"tarn " TARN_VERSION "\"\n"
                         ".SH NAME\ntarn \\- run U\\-SQL and Synapse T\\-SQL on a Delta lake\n"
                         ".SH SYNOPSIS\n"));
    add_term(out, "", "tarn", "COMMAND [ARGUMENT...] [OPTION...]");
    builder_add(out, STR(".SH DESCRIPTION\n"));
    add_escaped(out, tarn_summary);
    builder_add(out, STR("\n.SH OPTIONS\n"));
    add_options(out, shared_options);
    builder_add(out, STR(".SH COMMANDS\n"));
    for (const Command *const *command = commands; *command; command++) add_command(out, *command);
    builder_add(out, str_from(ending));
}
