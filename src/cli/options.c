#include "cli/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "convert/parse.h"

const char usage_text[] =
    "tarn runs U-SQL and Synapse T-SQL on a folder, and keeps tables as Delta Lake.\n"
    "\n"
    "Usage:\n"
    "  tarn run SCRIPT...   Run .usql and .sql scripts in order; - is standard input.\n"
    "  tarn sql TEXT        Run T-SQL.\n"
    "  tarn check PATH...   Report what keeps scripts, or all those under folders, from running.\n"
    "                       With --syntax, check only their syntax.\n"
    "  tarn infer PATH      Print the statements that read the files at a lake path.\n"
    "\n"
    "Options:\n"
    "  --lake DIR           The lake. Default: $TARN_LAKE, then the current folder.\n"
    "  --mount PREFIX=DIR   Map a path prefix that scripts use to a folder.\n"
    "  --database NAME      The starting database. Default: master.\n"
    "  --dialect usql|tsql  The scripts' language, whatever their names.\n"
    "  --set NAME=VALUE     Set T-SQL's $(NAME), or replace U-SQL's DECLARE @NAME.\n"
    "  --now TIMESTAMP      Fix the clock, as in 2026-05-03T08:30:00.\n"
    "  --format FORMAT      Print results as table, csv or json.\n"
    "  --stats FILE         Write what was read and written, as JSON.\n"
    "  --threads N          Default: the machine's cores.\n"
    "  --memory SIZE        As in 512MB or 4GB. Default: three quarters of the machine's.\n"
    "  --help, --version\n";

enum { MOST_THREADS = 1024, LEAST_MEMORY_MB = 100 };

typedef struct {
    Arena *arena;
    Options *options;
    Runtime *runtime;
    Diag *diag;
} Parser;

static bool wrong_value(Parser *p, const char *option, const char *wanted) {
    return FAIL(p->diag, E_USAGE, NOWHERE, "--%s takes %s, not %s", option, wanted,
                diag_show(str_from(optarg)).text);
}

static int choice(const char *const *words) {
    for (int i = 0; words[i]; i++) {
        if (!strcasecmp(optarg, words[i])) return i;
    }
    return -1;
}

// Units are powers of 1,000 as KB, and of 1,024 as K or KiB.
static bool parse_memory(Parser *p) {
    char *unit;
    double size = strtod(optarg, &unit);
    unit += *unit == ' ';
    const char *prefixes = "kmgt", *prefix = *unit ? strchr(prefixes, *unit | ' ') : NULL;
    unit += prefix != NULL;
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        size *= strcasecmp(unit, "b") ? 1024 : 1000;
    bool is_unit = !*unit || !strcasecmp(unit, "b") || (prefix && !strcasecmp(unit, "ib"));
    if (!is_unit || !(size >= LEAST_MEMORY_MB * 1e6 && size < 1e18))
        return wrong_value(p, "memory", "a size from 100MB up");
    p->runtime->budget.limit = p->runtime->memory_bytes = (size_t)size;
    return true;
}

static bool parse_setting(Parser *p) {
    const char *name = optarg + (*optarg == '@'), *equals = strchr(name, '=');
    if (!equals || equals == name) return wrong_value(p, "set", "NAME=VALUE");
    APPEND(p->arena, &p->options->connection.settings,
           (Setting){{name, (size_t)(equals - name)}, str_from(equals + 1)});
    return true;
}

static bool parse_option(Parser *p, int option, const char *written) {
    Options *o = p->options;
    Int128 number;
    switch (option) {
    case 'h': o->command = COMMAND_HELP; return true;
    case 'V': o->command = COMMAND_VERSION; return true;
    case 'l': o->connection.lake = str_from(optarg); return true;
    case 'm': APPEND(p->arena, &o->connection.mounts, str_from(optarg)); return true;
    case 'd':
        o->connection.database = str_from(optarg);
        return *optarg || wrong_value(p, "database", "a name");
    case 'S': o->stats_path = optarg; return true;
    case 'x': o->syntax_only = true; return true;
    case 's': return parse_setting(p);
    case 'M': return parse_memory(p);
    case 'D':
        o->has_dialect = true;
        o->dialect = (Dialect)(number = choice((const char *[]){
                                   [DIALECT_USQL] = "usql", [DIALECT_TSQL] = "tsql", NULL}));
        return number >= 0 || wrong_value(p, "dialect", "usql or tsql");
    case 'f':
        o->format = (ResultFormat)(number = choice((const char *[]){[RESULTS_TABLE] = "table",
                                                                    [RESULTS_CSV] = "csv",
                                                                    [RESULTS_JSON] = "json",
                                                                    NULL}));
        return number >= 0 || wrong_value(p, "format", "table, csv or json");
    case 'n':
        o->connection.has_now =
            parse_succeeded(parse_timestamp(str_from(optarg), &o->connection.now_us));
        return o->connection.has_now || wrong_value(p, "now", "a time such as 2026-05-03T08:30:00");
    case 't':
        if (parse_integer(str_from(optarg), TYPE(INT32), &number) != PARSE_OK || number < 1 ||
            number > MOST_THREADS) {
            return wrong_value(p, "threads", "a number from 1 to 1024");
        }
        p->runtime->threads = (int)number;
        return true;
    case 'R': return FAIL(p->diag, E_UNSUPPORTED, NOWHERE, "--report is not supported yet");
    case 'O': return FAIL(p->diag, E_UNSUPPORTED, NOWHERE, "--on is not supported yet");
    case ':': return FAIL(p->diag, E_USAGE, NOWHERE, "%s needs a value", written);
    default:
        return FAIL(p->diag, E_USAGE, NOWHERE, "unknown option %s",
                    diag_show(str_from(written)).text);
    }
}

static bool parse_command(Parser *p, Str word) {
    static const char *const names[] = {[COMMAND_HELP] = "help",
                                        [COMMAND_RUN] = "run",
                                        [COMMAND_SQL] = "sql",
                                        [COMMAND_CHECK] = "check",
                                        [COMMAND_INFER] = "infer"};
    static const char *const later[] = {"explain", "shell",    "serve",  "history",
                                        "restore", "optimize", "vacuum", "verify"};
    for (Command command = 0; command < COUNT_OF(names); command++) {
        if (!names[command] || !str_is(word, names[command])) continue;
        p->options->command = command;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(later); i++) {
        if (str_is(word, later[i]))
            return FAIL(p->diag, E_UNSUPPORTED, NOWHERE, "tarn %s is not supported yet", later[i]);
    }
    return FAIL(p->diag, E_USAGE, NOWHERE, "unknown command %s", diag_show(word).text);
}

static bool check_arguments(const Options *o, Diag *diag) {
    if (o->syntax_only && o->command != COMMAND_CHECK)
        return FAIL(diag, E_USAGE, NOWHERE, "only tarn check takes --syntax");
    if (o->command == COMMAND_SQL && o->arguments.count != 1)
        return FAIL(diag, E_USAGE, NOWHERE, "tarn sql takes one argument: the T-SQL, in quotes");
    if (o->command == COMMAND_INFER && o->arguments.count != 1)
        return FAIL(diag, E_USAGE, NOWHERE, "tarn infer takes one argument: a path in the lake");
    return o->arguments.count || FAIL(diag, E_USAGE, NOWHERE, "tarn %s needs a script",
                                      o->command == COMMAND_RUN ? "run" : "check");
}

static bool parse_words(Parser *p, int argc, char **argv) {
    static const struct option known[] = {
        {"help", no_argument, NULL, 'h'},           {"version", no_argument, NULL, 'V'},
        {"lake", required_argument, NULL, 'l'},     {"mount", required_argument, NULL, 'm'},
        {"database", required_argument, NULL, 'd'}, {"dialect", required_argument, NULL, 'D'},
        {"set", required_argument, NULL, 's'},      {"now", required_argument, NULL, 'n'},
        {"format", required_argument, NULL, 'f'},   {"stats", required_argument, NULL, 'S'},
        {"threads", required_argument, NULL, 't'},  {"memory", required_argument, NULL, 'M'},
        {"syntax", no_argument, NULL, 'x'},         {"report", required_argument, NULL, 'R'},
        {"on", required_argument, NULL, 'O'},       {0},
    };
    Options *o = p->options;
    bool has_command = false;
    while (optind < argc && o->command >= COMMAND_RUN) {
        const char *word = argv[optind];
        // SQL may start with a comment, which no option has a blank or a line end in.
        bool is_option = word[0] == '-' && word[1] &&
                         !strpbrk(str_to_c(p->arena, (Str){word, strcspn(word, "=")}), " \n");
        if (is_option) {
            TRY(parse_option(p, getopt_long(argc, argv, "+:h", known, NULL), word));
            continue;
        }
        optind++;
        if (has_command) APPEND(p->arena, &o->arguments, str_from(word));
        if (!has_command) TRY(parse_command(p, str_from(word)));
        has_command = true;
    }
    if (o->command < COMMAND_RUN) return true;
    if (!has_command) return FAIL(p->diag, E_USAGE, NOWHERE, "no command was given");
    return check_arguments(o, p->diag);
}

bool options_parse(Arena *arena, int argc, char **argv, Runtime *runtime, Options *out,
                   Diag *diag) {
    const char *lake = getenv("TARN_LAKE");
    *out = (Options){
        .command = COMMAND_RUN,
        .connection = {.lake = str_from(lake && *lake ? lake : "."), .database = STR("master")},
        .format = isatty(STDOUT_FILENO) ? RESULTS_TABLE : RESULTS_CSV};
    if (parse_words(&(Parser){arena, out, runtime, diag}, argc, argv)) return true;
    diag_hint(diag, "See tarn --help.");
    return false;
}
