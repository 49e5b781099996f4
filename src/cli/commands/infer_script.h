// Words what `tarn infer` found as a script. Nothing from a file or a path can leave its name or
// string there.
#pragma once

#include "text/infer/sniff.h"

typedef struct {
    Str path;            // As it was given.
    Str root;            // The lake path before any wildcard.
    const char *format;  // A FORMAT_TYPE; null for text.
    TextFiles files;
    Sniffed text;
    Columns columns;
    bool has_vacant_rows;  // With only separators. The script leaves them out.
} Inferred;

// An external table has no code pages.
bool needs_rowset(const TextDialect *dialect);
void add_tsql_script(Builder *out, const Inferred *inferred);
void add_usql_script(Builder *out, const Inferred *inferred);
