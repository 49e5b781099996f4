#include "cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/script.h"
#include "convert/parse.h"
#include "convert/size.h"
#include "exec/script_file.h"
#include "store/cache.h"

enum { MOST_THREADS = 1024, LEAST_MEMORY_MB = 100 };

typedef struct {
    Arena *arena;
    Options *options;
    Runtime *runtime;
    LIST(struct option) known;
    size_t own_count;
    Diag *diag;
} Parser;

static bool wrong_value(const char *option, const char *wanted, const char *value, Diag *diag) {
    return FAIL(diag, E_USAGE, NOWHERE, "--%s takes %s, not %s", option, wanted,
                diag_show(str_from(value)).text);
}

static bool read_integer(const char *option, const char *value, int64_t least, int64_t most,
                         int64_t *out, Diag *diag) {
    Int128 number;
    if (parse_integer(str_from(value), TYPE(INT64), &number) == PARSE_OK && number >= least &&
        number <= most) {
        *out = (int64_t)number;
        return true;
    }
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a number from %" PRId64 " to %" PRId64, least, most);
    return wrong_value(option, wanted, value, diag);
}

static bool read_time(const char *option, const char *value, int64_t *out_us, Diag *diag) {
    return parse_succeeded(parse_timestamp(str_from(value), out_us)) ||
           wrong_value(option, "a time such as 2026-05-03T08:30:00", value, diag);
}

const char *given_text(const Options *options, const char *name) {
    const char *value = NULL;
    EACH (given, options->own) value = str_is(given->name, name) ? given->value.ptr : value;
    return value;
}

Strs given_list(Arena *arena, const Options *options, const char *name) {
    Strs values = {0};
    EACH (given, options->own) {
        if (str_is(given->name, name)) APPEND(arena, &values, given->value);
    }
    return values;
}

bool given_integer(const Options *options, const char *name, int64_t least, int64_t most,
                   int64_t *out, Diag *diag) {
    const char *value = given_text(options, name);
    return !value || read_integer(name, value, least, most, out, diag);
}

bool given_time(const Options *options, const char *name, int64_t *out_us, Diag *diag) {
    const char *value = given_text(options, name);
    return !value || read_time(name, value, out_us, diag);
}

static bool parse_dialect(Parser *p) {
    bool is_usql = !strcasecmp(optarg, "usql");
    p->options->has_dialect = true;
    p->options->dialect = is_usql ? DIALECT_USQL : DIALECT_TSQL;
    return is_usql || !strcasecmp(optarg, "tsql") ||
           wrong_value("dialect", "usql or tsql", optarg, p->diag);
}

static bool parse_format(Parser *p) {
    return result_format_named(str_from(optarg), &p->options->format) ||
           wrong_value("format", "table, csv or json", optarg, p->diag);
}

static bool parse_memory(Parser *p) {
    uint64_t size;
    if (!parse_size(optarg, &size) || size < LEAST_MEMORY_MB * 1000000)
        return wrong_value("memory", "a size from 100MB up", optarg, p->diag);
    p->runtime->budget.limit = p->runtime->memory_bytes = size;
    return true;
}

// Every store that this process opens reads the variable.
static bool parse_cache_size(Parser *p) {
    return (parse_size(optarg, &(uint64_t){0}) && !setenv(CACHE_SIZE_VARIABLE, optarg, true)) ||
           wrong_value("cache-size", "a size", optarg, p->diag);
}

static bool parse_threads(Parser *p) {
    int64_t threads;
    TRY(read_integer("threads", optarg, 1, MOST_THREADS, &threads, p->diag));
    p->runtime->threads = (int)threads;
    return true;
}

static bool parse_on(Parser *p) {
    p->options->connection.on_spark = !strcasecmp(optarg, "spark");
    return p->options->connection.on_spark || !strcasecmp(optarg, "local") ||
           wrong_value("on", "spark or local", optarg, p->diag);
}

static bool parse_setting(Parser *p) {
    return setting_parse(str_from(optarg), PUSH(p->arena, &p->options->connection.settings)) ||
           wrong_value("set", "NAME=VALUE", optarg, p->diag);
}

// Whoever takes the option for a switch has put a script after it.
static bool parse_record_path(Parser *p, Str name, const char **out) {
    *out = optarg;
    if (!script_name_dialect(str_from(optarg), &(Dialect){0})) return true;
    diag_set(p->diag, E_USAGE, NOWHERE, "--%.*s would overwrite the script %s", STR_ARG(name),
             diag_show(str_from(optarg)).text);
    diag_hint(p->diag, "Follow it with the name of the file to write.");
    return false;
}

static bool parse_shared(Parser *p, Str name) {
    Options *o = p->options;
    ConnectionOptions *c = &o->connection;
    if (str_is(name, "dialect")) return parse_dialect(p);
    if (str_is(name, "format")) return parse_format(p);
    if (str_is(name, "memory")) return parse_memory(p);
    if (str_is(name, "cache-size")) return parse_cache_size(p);
    if (str_is(name, "threads")) return parse_threads(p);
    if (str_is(name, "on")) return parse_on(p);
    if (str_is(name, "set")) return parse_setting(p);
    if (str_is(name, "now")) return c->has_now = read_time("now", optarg, &c->now_us, p->diag);
    if (str_is(name, "stats")) return parse_record_path(p, name, &o->stats_path);
    if (str_is(name, "report")) return parse_record_path(p, name, &o->report_path);
    if (str_is(name, "lake")) {
        c->lake = str_from(optarg);
        return c->lake.len || wrong_value("lake", "a folder or a URL", optarg, p->diag);
    }
    if (str_is(name, "mount")) APPEND(p->arena, &c->mounts, str_from(optarg));
    if (str_is(name, "database")) c->database = str_from(optarg);
    return c->database.len || wrong_value("database", "a name", optarg, p->diag);
}

static bool fail_unknown_option(Parser *p, const char *written) {
    Str name = {written + strspn(written, "-"), 0};
    name.len = strcspn(name.ptr, "=");
    for (const Command *const *command = commands; *command; command++) {
        for (const CommandOption *own = (*command)->options; own && own->name; own++) {
            if (!str_is(name, own->name)) continue;
            return FAIL(p->diag, E_USAGE, NOWHERE, "only tarn %s takes --%s, after its name",
                        (*command)->name, own->name);
        }
    }
    return FAIL(p->diag, E_USAGE, NOWHERE, "unknown option %s", diag_show(str_from(written)).text);
}

// What getopt gives. It takes the first of two options with one name, so a command's own come
// first.
enum { HELP = 'h', VERSION = 'V', NO_VALUE = ':', FIRST_LISTED = 256 };

static void add_known(Parser *p, const CommandOption *options) {
    for (const CommandOption *o = options; o && o->name; o++) {
        APPEND(p->arena, &p->known,
               (struct option){o->name, o->value ? required_argument : no_argument, NULL,
                               FIRST_LISTED + (int)p->known.count});
    }
}

static void list_known(Parser *p) {
    p->known.count = 0;
    if (p->options->command) add_known(p, p->options->command->options);
    p->own_count = p->known.count;
    add_known(p, shared_options);
    APPEND(p->arena, &p->known, (struct option){"help", no_argument, NULL, HELP});
    APPEND(p->arena, &p->known, (struct option){"version", no_argument, NULL, VERSION});
    APPEND(p->arena, &p->known, (struct option){0});
}

// `--help` and `--version` stand for `tarn help`.
static void ask_for_help(Parser *p, bool version) {
    Options *o = p->options;
    o->arguments.count = o->own.count = 0;
    o->stats_path = o->report_path = NULL;
    if (version) APPEND(p->arena, &o->own, (Setting){STR("version"), STR("")});
    if (o->command) APPEND(p->arena, &o->arguments, str_from(o->command->name));
    o->command = &help_command;
}

static bool parse_option(Parser *p, int argc, char **argv) {
    const char *written = argv[optind];
    int found = getopt_long(argc, argv, "+:h", p->known.items, NULL);
    if (found == HELP || found == VERSION) {
        ask_for_help(p, found == VERSION);
        optind = argc;
        return true;
    }
    if (found == NO_VALUE) return FAIL(p->diag, E_USAGE, NOWHERE, "%s needs a value", written);
    if (found < FIRST_LISTED) return fail_unknown_option(p, written);
    size_t index = (size_t)(found - FIRST_LISTED);
    Str name = str_from(p->known.items[index].name);
    if (index >= p->own_count) return parse_shared(p, name);
    APPEND(p->arena, &p->options->own, (Setting){name, str_from(optarg ? optarg : "")});
    return true;
}

static bool check_call(const Options *o, Diag *diag) {
    const Command *command = o->command;
    if (!command) return FAIL(diag, E_USAGE, NOWHERE, "no command was given");
    if (o->arguments.count < command->least_arguments)
        return FAIL(diag, E_USAGE, NOWHERE, "tarn %s needs %s", command->name, command->arguments);
    if (o->arguments.count > command->most_arguments) {
        return FAIL(diag, E_USAGE, NOWHERE, "tarn %s takes %s, so %s is one argument too many",
                    command->name, command->arguments ? command->arguments : "options only",
                    diag_show(o->arguments.items[command->most_arguments]).text);
    }
    if (o->connection.on_spark && !words_contain(command->shared, STR("on"), false))
        return FAIL(diag, E_USAGE, NOWHERE, "tarn %s does not run on Spark", command->name);
    const char *files[][2] = {{"stats", o->stats_path}, {"report", o->report_path}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!files[i][1] || words_contain(command->shared, str_from(files[i][0]), false)) continue;
        return FAIL(diag, E_USAGE, NOWHERE, "tarn %s has no job for --%s to describe",
                    command->name, files[i][0]);
    }
    return true;
}

static bool parse_words(Parser *p, int argc, char **argv) {
    list_known(p);
    while (optind < argc) {
        const char *word = argv[optind];
        // SQL may start with a comment, which no option has a blank or a line end in.
        bool is_option = word[0] == '-' && word[1] &&
                         !strpbrk(str_to_c(p->arena, (Str){word, strcspn(word, "=")}), " \n");
        if (is_option) {
            TRY(parse_option(p, argc, argv));
        } else if (p->options->command) {
            APPEND(p->arena, &p->options->arguments, str_from(argv[optind++]));
        } else {
            TRY(command_find(str_from(argv[optind++]), &p->options->command, p->diag));
            list_known(p);
        }
    }
    return check_call(p->options, p->diag);
}

bool options_parse(Arena *arena, int argc, char **argv, Runtime *runtime, Options *out,
                   Diag *diag) {
    const char *lake = getenv("TARN_LAKE");
    *out = (Options){
        .connection = {.lake = str_from(lake && *lake ? lake : "."), .database = STR("master")},
        .format = isatty(STDOUT_FILENO) ? RESULTS_TABLE : RESULTS_CSV};
    Parser parser = {.arena = arena, .options = out, .runtime = runtime, .diag = diag};
    if (parse_words(&parser, argc, argv)) return true;
    if (*diag->hint) return false;
    diag_hint(diag, "See tarn %s%s--help.", out->command ? out->command->name : "",
              out->command ? " " : "");
    return false;
}
