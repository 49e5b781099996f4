// Binds the extractors, outputters and applier of Microsoft.Analytics.Samples.Formats.
// File sets, virtual columns, staging and the commit are the same for all of them.
#pragma once

#include "bind/binder.h"
#include "formats/source.h"

// `code` is what follows USING. Each leaves its result null if the library has no such class.
// `columns` leave out those that come from the path or the file's properties.
MUST_USE bool bind_sample_extractor(Binder *b, const Node *code, Columns columns,
                                    const Extraction **out);
MUST_USE bool bind_sample_outputter(Binder *b, const Node *code, Columns columns,
                                    const Markup **out);
// A QUERY_APPLIER, with the columns of the left side in `b->scope`. The result is `g->source`.
MUST_USE bool bind_sample_applier(Binder *b, const Query *query, Generator *g);
