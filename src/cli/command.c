#include "cli/command.h"

extern const Command run_command, sql_command, shell_command, check_command, explain_command,
    infer_command, serve_command, jobs_command, report_command, lineage_command, history_command,
    restore_command, optimize_command, vacuum_command, verify_command, spark_command,
    vertex_command, completion_command;

const Command *const commands[] = {
    &run_command,     &sql_command,     &shell_command,    &check_command,      &explain_command,
    &infer_command,   &serve_command,   &jobs_command,     &report_command,     &lineage_command,
    &history_command, &restore_command, &optimize_command, &vacuum_command,     &verify_command,
    &spark_command,   &vertex_command,  &help_command,     &completion_command, NULL,
};

const char tarn_summary[] = "tarn runs U-SQL and Synapse T-SQL, and keeps tables as Delta Lake.";

const CommandOption shared_options[] = {
    {"lake", "DIR|URL", "The lake. Default: $TARN_LAKE, then the current folder."},
    {"mount", "PREFIX=DIR|URL", "Map a path prefix that scripts use to a place."},
    {"database", "NAME", "The starting database. Default: master."},
    {"dialect", "usql|tsql", "The language, whatever the scripts' names."},
    {"set", "NAME=VALUE", "Set T-SQL's $(NAME), or replace U-SQL's DECLARE @NAME."},
    {"now", "TIMESTAMP", "Fix the clock, as in 2026-05-03T08:30:00."},
    {"format", "table|csv|json", "How results print. Default: table on a terminal, else csv."},
    {"stats", "FILE", "Write the job record, as JSON."},
    {"report", "FILE", "Write the job graph, as one HTML page."},
    {"threads", "N", "Default: the machine's cores."},
    {"memory", "SIZE", "As in 512MB or 4GB. Default: three quarters of the machine's."},
    {"cache-size", "SIZE",
     "Room for copies of an object store's files. Default: a tenth of the disk."},
    {"on", "local|spark", "Where jobs' vertices run. Default: local."},
    {0},
};

bool command_find(Str name, const Command **out, Diag *diag) {
    Nearest nearest = {.wanted = name};
    for (const Command *const *command = commands; *command; command++) {
        nearest_offer(&nearest, str_from((*command)->name));
        if (!str_is(name, (*command)->name)) continue;
        *out = *command;
        return true;
    }
    diag_set(diag, E_USAGE, NOWHERE, "unknown command %s", diag_show(name).text);
    diag_suggest(diag, &nearest);
    return false;
}

const char *command_description(Arena *arena, const Command *command) {
    if (!command->details) return command->summary;
    return str_to_c(arena, str_format(arena, "%s %s", command->summary, command->details));
}

CommandOptions command_options(Arena *arena, const Command *command) {
    CommandOptions list = {0};
    for (const CommandOption *own = command->options; own && own->name; own++)
        APPEND(arena, &list, *own);
    for (const CommandOption *shared = shared_options; shared->name; shared++) {
        if (words_contain(command->shared, str_from(shared->name), false))
            APPEND(arena, &list, *shared);
    }
    return list;
}
