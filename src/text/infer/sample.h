// The start of a file in memory, and what different dialects make of it.
#pragma once

#include "text/infer/peek.h"

typedef struct {
    Arena *arena;
    Runtime *runtime;
    Str text;  // Decoded, but not checked.
    bool whole;
    int code_page;
    size_t most_rows;
    char separator;  // What a first line such as `sep=;` names, or 0.
} TextSample;

// The file is in `code_page`, unless its bytes show otherwise. `sample` comes with its arena, its
// runtime and its `most_rows`.
MUST_USE bool sample_file(TextSample *sample, Store *store, const TextFile *file, int code_page,
                          size_t most_bytes, Diag *diag);
// Whether it starts as an object, or as an array of objects, does.
bool sample_is_json(const TextSample *sample);

// The sample's rows by one dialect, skipped ones too. It has none if the dialect's marks clash.
typedef struct {
    TextDialect dialect;
    PeekedRows rows;
    size_t width;      // The usual one.
    size_t first_row;  // 1 after a line that names the separator.
} Reading;
Reading sample_read(const TextSample *sample, const TextDialect *dialect);
