// Binds Outputters.Parquet and its arguments.
#include "bind/extract/using.h"
#include "convert/parse.h"

enum { MOST_GROUP_MB = 1024, MOST_GROUP_ROWS = 100 << 20, MOST_DIGITS = 28, USUAL_SCALE = 8 };

typedef struct {
    int64_t group_mb, group_rows;
    Str column_options;
    Codec *codecs;
} ParquetOutputter;

static const NamedArgument parameters[] = {
    {"rowGroupSize", AS_COUNT, offsetof(ParquetOutputter, group_mb)},
    {"rowGroupRows", AS_COUNT, offsetof(ParquetOutputter, group_rows)},
    {"columnOptions", AS_TEXT, offsetof(ParquetOutputter, column_options)},
    {0},
};

// Takes what follows the last `mark` off the text. The result's `ptr` is null if there is none.
static Str take_suffix(Str *text, char mark) {
    const char *at = text->len ? memrchr(text->ptr, mark, text->len) : NULL;
    if (!at) return (Str){0};
    Str suffix = str_slice(*text, (size_t)(at - text->ptr) + 1, text->len);
    text->len -= suffix.len + 1;
    return trim_blanks(suffix);
}

// Leaves `*out` as it is if the text is missing.
static bool read_number(Str text, int least, int most, int *out) {
    Int128 number = *out;
    TRY(!text.ptr || parse_integer(text, TYPE(INT32), &number) == PARSE_OK);
    *out = (int)number;
    return number >= least && number <= most;
}

static bool cut_to_milliseconds(Call *call) {
    EACH_ROW (row, call) {
        int64_t us = ARG(call, 0, int64_t)[row];
        RESULT(call, int64_t)[row] = us - (us % 1000 + 1000) % 1000;
    }
    return true;
}

// option = index [":" precision] ["." scale] ["~" compression]
// Gives the column's type in the file, and its codec.
static bool read_option(Arena *arena, Str text, Exprs values, Type *types, Codec *codecs) {
    static const Function cut = {"cast", .kernel = cut_to_milliseconds, .safe = true};
    Str codec = take_suffix(&text, '~'), scale = take_suffix(&text, '.'),
        precision = take_suffix(&text, ':');
    int index = -1, digits = MOST_DIGITS;
    TRY(read_number(text, 0, (int)values.count - 1, &index));
    if (codec.ptr) {
        TRY(words_contain("snappy uncompressed gzip", codec, false));
        codecs[index] = str_is(codec, "gzip")     ? CODEC_GZIP
                        : str_is(codec, "snappy") ? CODEC_SNAPPY
                                                  : CODEC_NONE;
    }
    if (!scale.ptr && !precision.ptr) return true;
    Type *type = &types[index];
    if (type->kind == TYPE_DECIMAL) {
        TRY(read_number(precision, 1, MOST_DIGITS, &digits));
        int places = MIN(digits, USUAL_SCALE);
        TRY(read_number(scale, 0, digits, &places));
        *type = type_nullable(DECIMAL((uint8_t)digits, (uint8_t)places), type->nullable);
        return true;
    }
    TRY(type->kind == TYPE_TIMESTAMP && !scale.ptr);
    if (str_is(precision, "days")) {
        type->kind = TYPE_DATE;
    } else if (str_is(precision, "milli")) {
        values.items[index] =
            expr_call(arena, &cut, *type, EXPRS(arena, values.items[index]), NOWHERE);
    } else {
        return str_is(precision, "micro");
    }
    return true;
}

static bool apply_options(Binder *b, ParquetOutputter *own, size_t count, Pos pos, Rel **rows) {
    Fields fields = fields_renew(b->maker, (*rows)->fields);
    Exprs values = fields_exprs(b->arena, (*rows)->fields);
    Type *types = NEW_ARRAY(b->arena, Type, count);
    for (size_t i = 0; i < count; i++) types[i] = fields.items[i].type;
    own->codecs = NEW_ARRAY(b->arena, Codec, count);
    Str options = str_format(b->arena, ",%.*s", STR_ARG(own->column_options));
    for (Str option; (option = take_suffix(&options, ',')).ptr;) {
        if (read_option(b->arena, option, (Exprs){values.items, count, 0}, types, own->codecs))
            continue;
        if (str_ends_with(option, STR("brotli"))) {
            diag_set(b->diag, E_UNSUPPORTED, pos,
                     "tarn does not support writing Parquet with brotli");
            diag_hint(b->diag, "Use snappy, gzip or uncompressed.");
            return false;
        }
        diag_set(b->diag, E_BAD_ARGUMENT, pos, "the column option %s does not suit these rows",
                 diag_show(option).text);
        diag_hint(b->diag,
                  "Count columns from 0. A decimal takes 0:18.2, a DateTime 0:days, "
                  "0:milli or 0:micro, and any column 0~snappy.");
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        fields.items[i].type = types[i];
        TRY(bind_assign(b, values.items[i], types[i], pos, &values.items[i]));
    }
    *rows = rel_project(b->maker, *rows, values, fields);
    return true;
}

bool bind_parquet_outputter(Binder *b, const Node *call, size_t count, Rel **rows,
                            ParquetTarget *out) {
    ParquetOutputter *own = &(ParquetOutputter){MOST_GROUP_MB, .group_rows = MOST_GROUP_ROWS};
    TRY(bind_named_arguments(b, parameters, call, own));
    if (!own->group_mb || own->group_mb > MOST_GROUP_MB)
        return FAIL(b->diag, E_BAD_ARGUMENT, call->pos, "rowGroupSize is from 1 to %d megabytes",
                    MOST_GROUP_MB);
    if (!own->group_rows || own->group_rows > MOST_GROUP_ROWS)
        return FAIL(b->diag, E_BAD_ARGUMENT, call->pos, "rowGroupRows is from 1 to %d",
                    MOST_GROUP_ROWS);
    TRY(!own->column_options.len || apply_options(b, own, count, call->pos, rows));
    out->group_rows = (size_t)own->group_rows;
    out->group_bytes = (size_t)own->group_mb << 20;
    out->codecs = own->codecs;
    return true;
}
