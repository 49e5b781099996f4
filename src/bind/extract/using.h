// What follows USING in EXTRACT and OUTPUT: the built-in classes, and their arguments.
#pragma once

#include "bind/binder.h"

typedef enum {
    AS_FLAG,         // bool
    AS_COUNT,        // int64_t
    AS_CHARACTER,    // Str
    AS_TEXT,         // Str
    AS_ENCODING,     // int, a code page
    AS_CHAR_FORMAT,  // bool, for "string"
    AS_NODE,         // const Node *, for the caller to bind
} Spelling;

typedef struct {
    const char *name;
    Spelling spelling;
    size_t offset;  // In the struct that takes the arguments.
} NamedArgument;

// Binds the constant arguments of a call or a `new`, by name or position. `parameters` ends with
// an empty one. An argument that is missing or null leaves its member of `out` as it is.
MUST_USE bool bind_named_arguments(Binder *b, const NamedArgument *parameters, const Node *call,
                                   void *out);

// The method of `Extractors.Csv(...)`, or of Outputters'; null for any other code.
const Name *built_in_method(const Node *code, PathUse use);
static inline bool calls_parquet(const Node *code, const Name *method) {
    return code->kind == NODE_CALL && str_equal_fold(method->text, STR("Parquet"));
}
// No built-in format holds an array or a map.
MUST_USE bool refuse_complex_columns(Binder *b, Columns columns, Name method);
// Fails with E_UNSUPPORTED, naming the class. `role` is "extractor" or the like.
bool refuse_user_code(Binder *b, const Node *code, const char *role);

// text_options.c
MUST_USE bool bind_text_dialect(Binder *b, const Node *call, PathUse use, TextDialect *out);
// parquet_output.c: converts the first `count` fields of the rows as columnOptions asks.
MUST_USE bool bind_parquet_outputter(Binder *b, const Node *call, size_t count, Rel **rows,
                                     ParquetTarget *out);
