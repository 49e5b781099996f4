// `tarn infer PATH`

#include "text/infer/infer.h"

#include "bind/files/parquet.h"
#include "cli/command.h"
#include "cli/commands/infer_script.h"
#include "cli/messages.h"
#include "engine/engine.h"
#include "store/path.h"
#include "tsql/types.h"

typedef struct {
    Arena *arena;
    Runtime *runtime;
    Store *store;
    ParquetReader *reader;
    bool is_usql;
    Diag *diag;
} Lake;

static bool describe_in(const Lake *lake, int code_page, Inferred *out) {
    TRY(text_sniff(lake->arena, lake->runtime, lake->store, out->files, code_page, &out->text,
                   lake->diag));
    TextInput input = {lake->store, out->files, .dialect = out->text.dialect,
                       .purpose = READ_SNIFFED};
    input.dialect.syntax = lake->is_usql                  ? SYNTAX_EXTRACT
                           : needs_rowset(&input.dialect) ? SYNTAX_ROWSET
                                                          : SYNTAX_TABLE;
    Survey survey;
    TRY(text_infer_columns(lake->arena, lake->runtime, &input, false, &survey, lake->diag));
    if (survey.oddments.totalled) {
        diag_set(lake->diag, E_BAD_ROW, NOWHERE,
                 "cannot infer columns: the last row of %.*s seems to be a total",
                 STR_ARG(survey.oddments.totalled->path));
        diag_hint(lake->diag, "Remove it, or use OPENROWSET with MAXERRORS = 1 and no WITH list.");
        return false;
    }
    out->columns = survey.columns;
    out->has_vacant_rows = survey.oddments.vacant_rows;
    out->text.dialect.silent = survey.oddments.blank_lines && !survey.bad_rows;
    return true;
}

// Text that is not UTF-8 is most often from Windows. The script says that this is a guess.
static bool describe_text(const Lake *lake, Inferred *out) {
    if (describe_in(lake, CODE_PAGE_UTF8, out)) return true;
    Diag first = *lake->diag;
    if (first.code == E_BAD_ROW && describe_in(lake, CODE_PAGE_WINDOWS, out)) return true;
    *lake->diag = first;
    return false;
}

static bool describe_delta(const Lake *lake, Str folder, Inferred *out) {
    Transaction *t;
    const Table *table;
    TRY(transaction_begin(lake->arena, lake->runtime, lake->store, lake->reader, &t, lake->diag) &&
        catalog_open_folder(t, folder, lake->arena, &table, lake->diag));
    out->format = "DELTA";
    EACH (column, table->columns)
        APPEND(lake->arena, &out->columns,
               (Column){column->name, .type = type_nullable(tsql_native_type(column->type), true)});
    return true;
}

static bool describe(const Lake *lake, Inferred *out) {
    Arena *arena = lake->arena;
    Diag *diag = lake->diag;
    FilePattern pattern;
    Entry log;
    TRY(pattern_parse(lake->store, out->path, PATH_RULES_TABLE, arena, &pattern, diag) &&
        store_stat(lake->store, path_join(arena, pattern.root, STR("_delta_log")), &log, diag));
    out->root = pattern.root;
    if (log.kind == ENTRY_FOLDER && !pattern.wildcards)
        return describe_delta(lake, pattern.root, out);
    TRY(list_files(arena, (Search){.store = lake->store}, (FilePatterns){&pattern, 1, 1},
                   &out->files, diag));
    if (!out->files.count)
        return FAIL(diag, E_NOT_FOUND, NOWHERE, "%s has no file to take columns from",
                    diag_show(out->path).text);
    InFile *first;
    TRY(store_open_file(lake->store, out->files.items[0].path, arena, &first, diag));
    if (!is_parquet_file(first)) return describe_text(lake, out);
    out->format = "PARQUET";
    return infer_parquet_columns(arena, lake->store, lake->reader, out->files, &out->columns, diag);
}

static bool infer(Program *program, Diag *diag) {
    Arena *arena = program->arena;
    Runtime *runtime = &program->runtime;
    const Options *options = &program->options;
    Lake lake = {arena, runtime, .diag = diag};
    lake.is_usql = options->has_dialect && options->dialect != DIALECT_TSQL;
    TRY(store_open(arena, options->connection.lake, options->connection.mounts, &lake.store, diag));
    store_serve(lake.store, runtime);
    lake.reader = engine_parquet_reader(engine_open(arena, runtime, lake.store));
    Inferred inferred = {.path = options->arguments.items[0]};
    TRY(describe(&lake, &inferred));
    Builder script = {.arena = arena};
    if (!lake.is_usql) {
        add_tsql_script(&script, &inferred);
    } else if (!inferred.format) {
        add_usql_script(&script, &inferred);
    } else {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support EXTRACT from %s",
                    inferred.format);
    }
    return print_output(builder_str(&script), diag);
}

const Command infer_command = {
    .name = "infer",
    .arguments = "PATH",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Print the statements that read the files at a lake path.",
    .details =
        "Finds the files' encoding, separator, header and column types. It prints a CREATE "
        "EXTERNAL TABLE, or with --dialect usql an EXTRACT.",
    .examples = "tarn infer /sales/2024.csv\ntarn infer /sales --dialect usql\n",
    .shared = "lake mount dialect",
    .run = infer,
};
