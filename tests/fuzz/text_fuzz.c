// The reader of delimited text. The input's first bytes choose the dialect and the columns.
#include "base/flavor.h"
#include "fuzz.h"
#include "text/read/reader.h"

enum { CHOICES = 8, COLUMNS = 3 };

static TextDialect choose_dialect(Arena *arena, const uint8_t *choice) {
    static const char *const delimiters[] = {",", "\t", "~|", "\xC2\xA6"}, *const row_ends[] = {
                                                                               "", "\n", "\r\n",
                                                                               "||"};
    static const int code_pages[] = {CODE_PAGE_UTF8, CODE_PAGE_UTF8, CODE_PAGE_UTF16, 1252};
    TextDialect dialect = {.delimiter = str_from(delimiters[choice[0] & 3]),
                           .row_delimiter = str_from(row_ends[choice[0] >> 2 & 3]),
                           .code_page = code_pages[choice[0] >> 4 & 3],
                           .skip_rows = choice[0] >> 6 & 1,
                           .quoting = !(choice[1] & 1)};
    if (choice[1] & 2) {
        dialect.rules =
            tsql_field_rules(arena, choice[1] & 4 ? STR("dd/MM/yyyy HH:mm") : STR(""), STR("mdy"));
        if (choice[1] & 8) dialect.quote = STR("''");
        return dialect;
    }
    dialect.silent = choice[1] & 4;
    if (choice[1] & 8) dialect.escape = STR("\\");
    if (choice[1] & 16) dialect.null_escape = STR("NULL");
    return dialect;
}

static Type choose_type(uint8_t choice, bool is_tsql) {
    const Type shared[] = {TYPE(STRING),    TYPE(INT32), TYPE(INT64), TYPE(DOUBLE), DECIMAL(38, 18),
                           TYPE(TIMESTAMP), TYPE(BOOL),  TYPE(GUID),  TYPE(BINARY), TYPE(UINT8)};
    const Type own[] = {{TYPE_STRING, .flavor = FLAVOR_FIXED, .length = 5},
                        MONEY,
                        DECIMAL(9, 2),
                        DATETIME,
                        TYPE(DATE),
                        tsql_time(3),
                        tsql_datetimeoffset(2)};
    Type type = is_tsql && choice & 64 ? own[(choice & 63) % COUNT_OF(own)]
                                       : shared[(choice & 63) % COUNT_OF(shared)];
    return type_nullable(type, !(choice & 128) || type_has_cells(type));
}

void fuzz(Arena *arena, Str input) {
    if (input.len < CHOICES) return;
    const uint8_t *choice = (const uint8_t *)input.ptr;
    Runtime *runtime = fuzz_runtime(arena, choice[2] & 1);
    TextInput *files = fuzz_file(arena, str_slice(input, CHOICES, input.len));
    files->dialect = choose_dialect(arena, choice);
    files->rejects = (RejectLimit){.most = choice[3], .option = "MAXERRORS"};
    files->chunk_bytes = 8 + 8 * (size_t)choice[4];
    for (int i = 0; i < COLUMNS; i++)
        APPEND(
            arena, &files->columns,
            (Column){.name = STR("c"), .type = choose_type(choice[5 + i], files->dialect.rules)});
    Source *source;
    Diag diag;
    if (dialect_check(&files->dialect, &diag) &&
        text_source_open(arena, runtime, files, &source, &diag))
        fuzz_read_all(arena, source);
}
