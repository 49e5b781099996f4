// A command is one row. Parsing, --help, the man page and completion are all made from the rows.
#pragma once

#include "cli/options.h"

typedef struct {
    const char *name;
    const char *value;  // Null for a flag. FILE, DIR and choices such as "a|b" are completed.
    const char *help;   // Whole sentences.
} CommandOption;
typedef LIST(CommandOption) CommandOptions;

// One run of the tarn program.
typedef struct {
    Arena *arena;
    Runtime runtime;
    Options options;
    bool numbers_errors;  // The failure is T-SQL's, and is shown with its number.
} Program;

enum { ANY_NUMBER = INT32_MAX };

struct Command {
    const char *name;
    const char *arguments;  // As help shows them, such as "SCRIPT..." or "[TABLE]".
    size_t least_arguments, most_arguments;
    const char *summary;   // One short sentence.
    const char *details;   // A paragraph, unwrapped.
    const char *examples;  // Command lines, each ending in a line end.
    const char *shared;    // The names of the `shared_options` that it uses, with blanks between.
    const CommandOption
        *options;  // Its own, read by `given_text` and its kin. They end with a zero.
    bool (*run)(Program *program, Diag *diag);
};

extern const char tarn_summary[];
extern const Command help_command;
extern const CommandOption shared_options[];  // Ends with a zero.
extern const Command *const commands[];       // In the order of --help. Ends with a null.

MUST_USE bool command_find(Str name, const Command **out, Diag *diag);
// The summary and the details.
const char *command_description(Arena *arena, const Command *command);
// Its own, and then the shared ones that it uses.
CommandOptions command_options(Arena *arena, const Command *command);
