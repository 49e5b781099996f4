// Binds the built-in text extractors and outputters, with their arguments.
#include "bind/extract/using.h"

#define AT(member) offsetof(TextDialect, member)

// In the order of the original's signatures, for arguments given by position.
static const NamedArgument extractor_parameters[] = {
    {"delimiter", AS_CHARACTER, AT(delimiter)},
    {"rowDelimiter", AS_TEXT, AT(row_delimiter)},
    {"escapeCharacter", AS_CHARACTER, AT(escape)},
    {"nullEscape", AS_TEXT, AT(null_escape)},
    {"encoding", AS_ENCODING, AT(code_page)},
    {"quoting", AS_FLAG, AT(quoting)},
    {"silent", AS_FLAG, AT(silent)},
    {"skipFirstNRows", AS_COUNT, AT(skip_rows)},
    {"charFormat", AS_CHAR_FORMAT, AT(char_as_text)},
    {0},
};

static const NamedArgument outputter_parameters[] = {
    {"delimiter", AS_CHARACTER, AT(delimiter)},    {"rowDelimiter", AS_TEXT, AT(row_delimiter)},
    {"escapeCharacter", AS_CHARACTER, AT(escape)}, {"nullEscape", AS_TEXT, AT(null_escape)},
    {"encoding", AS_ENCODING, AT(code_page)},      {"quoting", AS_FLAG, AT(quoting)},
    {"dateTimeFormat", AS_TEXT, AT(time_pattern)}, {"charFormat", AS_CHAR_FORMAT, AT(char_as_text)},
    {"outputHeader", AS_FLAG, AT(header)},         {0},
};

static const struct {
    const char *name, *delimiter;
    bool takes_delimiter;
} formats[] = {{"Text", ",", true}, {"Csv", ",", false}, {"Tsv", "\t", false}};

bool bind_text_dialect(Binder *b, const Node *call, PathUse use, TextDialect *out) {
    const Name *method = built_in_method(call, use);
    for (size_t i = 0; call->kind == NODE_CALL && i < COUNT_OF(formats); i++) {
        if (!str_equal_fold(method->text, str_from(formats[i].name))) continue;
        *out = (TextDialect){.delimiter = str_from(formats[i].delimiter),
                             .quoting = true,
                             .code_page = CODE_PAGE_UTF8};
        const NamedArgument *parameters =
            use == PATH_INPUT ? extractor_parameters : outputter_parameters;
        TRY(bind_named_arguments(b, parameters + !formats[i].takes_delimiter, call, out));
        out->empty_string_is_null = b->empty_string_is_null && out->quoting;

        return diag_at(b->diag, call->pos, dialect_check(out, b->diag));
    }
    return FAIL(b->diag, E_UNKNOWN_FUNCTION, method->pos,
                "expected %s.Text(...), Csv(...), Tsv(...) or Parquet(...)",
                use == PATH_INPUT ? "Extractors" : "Outputters");
}
