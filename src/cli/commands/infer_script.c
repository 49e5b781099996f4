#include "cli/commands/infer_script.h"

#include <ctype.h>

#include "store/path.h"
#include "text/advice/options.h"
#include "text/encoding.h"
#include "tsql/types.h"

// The file's or folder's name up to its extension, as a plain word.
static Str stem_of(Arena *arena, Str root) {
    Str name = root.len > 1 ? path_name(root) : STR("");
    Builder stem = {.arena = arena};
    if (!name.len || !isalpha((uint8_t)name.ptr[0])) builder_add(&stem, STR("files"));
    for (size_t i = 0; i < name.len && name.ptr[i] != '.'; i++)
        builder_char(&stem, isalnum((uint8_t)name.ptr[i]) ? name.ptr[i] : '_');
    return builder_str(&stem);
}

// Line ends become blanks, and `$(` is parted, or it would be taken for a scripting variable.
static void add_name(Builder *out, Str name) {
    builder_char(out, '[');
    for (size_t i = 0; i < name.len; i++) {
        char byte = name.ptr[i];
        if (byte == '(' && i && name.ptr[i - 1] == '$') builder_char(out, ' ');
        if (byte == ']') builder_char(out, byte);
        builder_char(out, iscntrl((uint8_t)byte) ? ' ' : byte);
    }
    builder_char(out, ']');
}

static void add_path(Builder *out, Str path, char quote, const char *escaped) {
    builder_char(out, quote);
    for (size_t i = 0; i < path.len; i++) {
        uint8_t byte = (uint8_t)path.ptr[i];
        if (path.ptr[i] == quote || iscntrl(byte) || strchr(escaped, byte)) {
            builder_format(out, "%%%02X", byte);
        } else {
            builder_char(out, (char)byte);
        }
    }
    builder_char(out, quote);
}

static void add_columns(Builder *out, Columns columns, Str (*type_text)(Arena *, Type)) {
    EACH (column, columns) {
        builder_add(out, column == columns.items ? STR("\n    ") : STR(",\n    "));
        add_name(out, column->name);
        builder_format(out, " %.*s", STR_ARG(type_text(out->arena, column->type)));
    }
    builder_char(out, '\n');
}

static void add_doubts(Builder *out, const Sniffed *text, TextSyntax syntax) {
    const char *comment = syntax == SYNTAX_EXTRACT ? "//" : "--";
    const TextDialect *d = &text->dialect;
    if (d->code_page == CODE_PAGE_WINDOWS)
        builder_format(
            out, "%s The text is not UTF-8. Windows-1252 is a guess: check its accented letters.\n",
            comment);
    if (d->skip_rows > d->header)
        builder_format(out, "%s The rows above the %s, in row %lld, are taken for a title.\n",
                       comment, d->header ? "header" : "data",
                       (long long)d->skip_rows + !d->header);
    if (text->may_have_header) {
        Diag advice = {0};
        advise_skipping(&(TextDialect){.syntax = syntax}, d->skip_rows + 1, &advice);
        builder_format(out, "%s The first row is taken for data. Is it a header? %s\n", comment,
                       advice.hint);
    }
    if (d->silent && syntax == SYNTAX_EXTRACT)
        builder_add(out, STR("// silent is for blank lines. It would drop other bad rows too.\n"));
}

static void add_delimiter(Builder *out, const TextDialect *dialect, TextSyntax syntax) {
    builder_add(out, str_from(show_delimiter(syntax, dialect->delimiter.ptr[0]).text));
}

// U-SQL's one decimal has 20 digits before the point and 18 after. An inferred decimal's unused
// digits are not known, so only a short one is sure to fit.
static bool is_usql_text(Type type) {
    enum { SHORT_PRECISION = 18 };
    return type.kind == TYPE_STRING ||
           (type.kind == TYPE_DECIMAL && type.precision > SHORT_PRECISION);
}

bool needs_rowset(const TextDialect *dialect) {
    return dialect->code_page == CODE_PAGE_WINDOWS || dialect->code_page == CODE_PAGE_UTF16_BIG;
}

static void add_row_filter(Builder *out, Columns columns, TextSyntax syntax) {
    bool is_usql = syntax == SYNTAX_EXTRACT;
    builder_format(out, "\n%s Some rows have only separators.\nWHERE ", is_usql ? "//" : "--");
    EACH (column, columns) {
        if (column != columns.items) builder_add(out, STR("\n   OR "));
        add_name(out, column->name);
        builder_add(out, !is_usql                     ? STR(" IS NOT NULL")
                         : is_usql_text(column->type) ? STR(" != \"\"")
                                                      : STR(" != null"));
    }
}

static void add_rowset_view(Builder *out, const Inferred *in, Str stem) {
    const TextDialect *d = &in->text.dialect;
    builder_format(out, "CREATE VIEW [%.*s] AS SELECT * FROM OPENROWSET(BULK (", STR_ARG(stem));
    EACH (file, in->files) {
        if (file != in->files.items) builder_add(out, STR(",\n    "));
        add_path(out, file->path, '\'', "%*$\\");
    }
    builder_format(out,
                   "),\n    FORMAT = 'CSV', CODEPAGE = '%d', FIELDTERMINATOR = ", d->code_page);
    add_delimiter(out, d, SYNTAX_TABLE);
    if (!d->quoting) builder_add(out, STR(", FIELDQUOTE = '0x0B'"));
    if (d->skip_rows) builder_format(out, ", FIRSTROW = %lld", (long long)d->skip_rows + 1);
    builder_add(out, STR(") WITH ("));
    add_columns(out, in->columns, tsql_type_name);
    builder_add(out, STR(") AS source"));
    if (in->has_vacant_rows) add_row_filter(out, in->columns, SYNTAX_ROWSET);
    builder_add(out, STR(";\n"));
}

static void add_format_options(Builder *out, const TextDialect *d) {
    builder_add(out, STR(",\n    FORMAT_OPTIONS (FIELD_TERMINATOR = "));
    add_delimiter(out, d, SYNTAX_TABLE);
    if (d->quoting) builder_add(out, STR(", STRING_DELIMITER = '\"'"));
    if (d->skip_rows) builder_format(out, ", FIRST_ROW = %lld", (long long)d->skip_rows + 1);
    if (d->code_page == CODE_PAGE_UTF16) builder_add(out, STR(", ENCODING = 'UTF16'"));
    builder_char(out, ')');
}

void add_tsql_script(Builder *out, const Inferred *in) {
    Str stem = stem_of(out->arena, in->root);
    bool is_view = needs_rowset(&in->text.dialect) || in->has_vacant_rows;
    add_doubts(out, &in->text, is_view ? SYNTAX_ROWSET : SYNTAX_TABLE);
    if (is_view) {
        add_rowset_view(out, in, stem);
        return;
    }
    builder_format(out, "CREATE EXTERNAL FILE FORMAT %.*s_format WITH (FORMAT_TYPE = %s",
                   STR_ARG(stem), in->format ? in->format : "DELIMITEDTEXT");
    if (!in->format) add_format_options(out, &in->text.dialect);
    builder_format(out, ");\nCREATE EXTERNAL TABLE [%.*s] (", STR_ARG(stem));
    add_columns(out, in->columns, tsql_type_name);
    builder_add(out, STR(") WITH (LOCATION = "));
    add_path(out, in->path, '\'', "$");
    builder_format(out, ", FILE_FORMAT = %.*s_format);\n", STR_ARG(stem));
}

static Str usql_type_name(Arena *arena, Type type) {
    if (is_usql_text(type)) return STR("string");
    return str_format(arena, "%s?", type_name(type.kind == TYPE_DATE ? TYPE(TIMESTAMP) : type));
}

void add_usql_script(Builder *out, const Inferred *in) {
    const TextDialect *d = &in->text.dialect;
    add_doubts(out, &in->text, SYNTAX_EXTRACT);
    Str stem = stem_of(out->arena, in->root);
    builder_format(out, "@%.*s = EXTRACT", STR_ARG(stem));
    add_columns(out, in->columns, usql_type_name);
    EACH (file, in->files) {
        builder_add(out, file == in->files.items ? STR("FROM ") : STR(",\n     "));
        add_path(out, file->path, '"', "%{}\\");
    }
    builder_add(out, STR("\nUSING Extractors.Text(delimiter: "));
    add_delimiter(out, d, SYNTAX_EXTRACT);
    if (!d->quoting) builder_add(out, STR(", quoting: false"));
    if (d->skip_rows) builder_format(out, ", skipFirstNRows: %lld", (long long)d->skip_rows);
    if (d->silent) builder_add(out, STR(", silent: true"));
    const char *encoding = encoding_dotnet_name(d->code_page);
    if (encoding && d->code_page != CODE_PAGE_UTF8)
        builder_format(out, ", encoding: Encoding.%s", encoding);
    builder_add(out, STR(");\n"));
    if (!in->has_vacant_rows) return;
    builder_format(out, "@%.*s = SELECT * FROM @%.*s", STR_ARG(stem), STR_ARG(stem));
    add_row_filter(out, in->columns, SYNTAX_EXTRACT);
    builder_add(out, STR(";\n"));
}
