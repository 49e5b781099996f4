// Extractors, outputters and appliers as objects, and the place where a library adds its own.
// File sets, virtual columns, staging and the commit are the same for all of them.
#pragma once

#include "bind/binder.h"
#include "text/read/input.h"

// A format embeds one as its first member. The input has `store`, `files`, `columns` and `origins`;
// its columns that come FROM_FILE take no field, and `input_add_constants` fills them.
typedef struct FileExtractor FileExtractor;
struct FileExtractor {
    bool (*open)(const FileExtractor *extractor, Arena *arena, Runtime *runtime,
                 const TextInput *input, Source **out, Diag *diag);
    const struct Portable *portable;
};

// `code` is what follows USING. Each leaves its result null if the library has no such class.
// `columns` leave out those that come from the path or the file's properties.
MUST_USE bool bind_library_extractor(Binder *b, const Node *code, Columns columns,
                                     const FileExtractor **out);
MUST_USE bool bind_library_outputter(Binder *b, const Node *code, Columns columns,
                                     const Markup **out);
// A QUERY_APPLIER, with the columns of the left side in `b->scope`. The result is `g->source`.
MUST_USE bool bind_library_applier(Binder *b, const Query *query, Generator *g);

// Fails with E_UNSUPPORTED, naming the class. `role` is "extractor" or the like.
bool refuse_user_code(Binder *b, const Node *code, const char *role);
