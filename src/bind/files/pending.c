// There is no library yet.
#include "bind/files/library.h"

bool bind_library_extractor(Binder *b, const Node *code, Columns columns,
                            const FileExtractor **out) {
    (void)b, (void)code, (void)columns;
    *out = NULL;
    return true;
}

bool bind_library_outputter(Binder *b, const Node *code, Columns columns,
                            const FileOutputter **out) {
    (void)b, (void)code, (void)columns;
    *out = NULL;
    return true;
}

bool bind_library_applier(Binder *b, const Query *query, Generator *g) {
    (void)b, (void)query, (void)g;
    return true;
}
