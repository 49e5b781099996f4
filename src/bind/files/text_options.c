// Binds the built-in text extractors and outputters, with their arguments.
#include <utf8proc.h>

#include "bind/files/files.h"
#include "usql/usql.h"

typedef enum { AS_FLAG, AS_COUNT, AS_CHARACTER, AS_TEXT, AS_ENCODING, AS_CHAR_FORMAT } Spelling;

typedef struct {
    const char *name;
    Spelling spelling;
    size_t offset;  // In TextDialect.
} NamedArgument;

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

static Type spelling_type(Spelling spelling) {
    switch (spelling) {
    case AS_FLAG: return TYPE(BOOL);
    case AS_COUNT: return TYPE(INT64);
    case AS_CHARACTER: return NULLABLE(CHAR);
    case AS_ENCODING: return (Type){.kind = TYPE_ENUM, .flavor = ENUM_ENCODING, .nullable = true};
    default: return NULLABLE(STRING);
    }
}

static bool bind_argument(Binder *b, const NamedArgument *parameter, const Node *node,
                          TextDialect *dialect) {
    void *member = (char *)dialect + parameter->offset;
    Value value;
    TRY(bind_constant(b, node, spelling_type(parameter->spelling), &value));
    if (value.null) return true;
    switch (parameter->spelling) {
    case AS_FLAG: *(bool *)member = value.integer; return true;
    case AS_ENCODING: *(int *)member = (int)value.integer; return true;
    case AS_TEXT: *(Str *)member = str_copy(b->arena, value.text); return true;
    case AS_COUNT:
        *(int64_t *)member = (int64_t)value.integer;
        return value.integer >= 0 ||
               FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "%s cannot be negative", parameter->name);
    case AS_CHARACTER: {
        uint8_t *bytes = arena_alloc(b->arena, 4);
        *(Str *)member =
            (Str){(char *)bytes, (size_t)utf8proc_encode_char((int32_t)value.integer, bytes)};
        return utf8proc_codepoint_valid((int32_t)value.integer) ||
               FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "%s is half of a character",
                    parameter->name);
    }
    default:
        *(bool *)member = str_is(value.text, "string");
        return *(bool *)member || str_is(value.text, "uint16") ||
               FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "charFormat is \"uint16\" or \"string\"");
    }
}

static bool find_parameter(Binder *b, const NamedArgument *parameters, const Node *argument,
                           size_t position, const NamedArgument **out) {
    Nearest nearest = {.wanted = argument->label.text};
    for (*out = parameters; (*out)->name; ++*out) {
        if (nearest.wanted.len ? str_is(nearest.wanted, (*out)->name)
                               : *out == parameters + position)
            return true;
        nearest_offer(&nearest, str_from((*out)->name));
    }
    if (!nearest.wanted.len)
        return FAIL(b->diag, E_ARGUMENT_COUNT, argument->pos, "too many arguments");
    diag_set(b->diag, E_BAD_ARGUMENT, argument->label.pos,
             "there is no parameter named '%.*s' here", STR_ARG(nearest.wanted));
    if (str_is(nearest.wanted, "delimiter"))
        diag_hint(b->diag, "Csv and Tsv have their own; Text takes any.");
    diag_suggest(b->diag, &nearest);
    return false;
}

static bool bind_arguments(Binder *b, const NamedArgument *parameters, const Node *call,
                           TextDialect *dialect) {
    Ints given = {0};
    for (size_t i = 1; i < call->operands.count; i++) {
        const Node *argument = call->operands.items[i];
        const NamedArgument *parameter;
        TRY(find_parameter(b, parameters, argument, i - 1, &parameter));
        if (ints_contain(given, (int)(parameter - parameters))) {
            return FAIL(b->diag, E_BAD_ARGUMENT, argument->pos, "%s is given twice",
                        parameter->name);
        }
        APPEND(b->arena, &given, (int)(parameter - parameters));
        TRY(bind_argument(b, parameter, argument, dialect));
    }
    return true;
}

bool bind_text_dialect(Binder *b, const Node *call, PathUse use, TextDialect *out) {
    const char *class = use == PATH_INPUT ? "Extractors" : "Outputters";
    const Node *member = call->kind == NODE_CALL ? call->operands.items[0] : call;
    if (member->kind != NODE_MEMBER || !str_is(member->operands.items[0]->name.text, class) ||
        str_is(member->name.text, "Parquet")) {
        diag_set(b->diag, E_UNSUPPORTED, call->pos, "%.*s is not supported yet",
                 STR_ARG(member->name.text));
        diag_hint(b->diag, "There are %s.Text, Csv and Tsv.", class);
        return false;
    }
    for (size_t i = 0; member != call && i < COUNT_OF(formats); i++) {
        if (!str_equal_fold(member->name.text, str_from(formats[i].name))) continue;
        *out = (TextDialect){.delimiter = str_from(formats[i].delimiter),
                             .quoting = true,
                             .code_page = CODE_PAGE_UTF8};
        const NamedArgument *parameters =
            use == PATH_INPUT ? extractor_parameters : outputter_parameters;
        TRY(bind_arguments(b, parameters + !formats[i].takes_delimiter, call, out));
        out->empty_string_is_null = b->empty_string_is_null && out->quoting;

        return diag_at(b->diag, call->pos, dialect_check(out, b->diag));
    }
    return FAIL(b->diag, E_UNKNOWN_FUNCTION, member->name.pos,
                "expected %s.Text(...), Csv(...) or Tsv(...)", class);
}
