// What is refused so far.
#include "bind/files/files.h"
#include "syntax/lexer.h"

bool bind_copy(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support copy yet");
}

bool bind_create_external(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support create external yet");
}

bool bind_external_table(Binder *b, const Definition *, Pos, Rel **) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support external table yet");
}

bool bind_openrowset(Binder *b, const Query *, Rel **) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support openrowset yet");
}

bool bind_file_function(Binder *, const Node *, const Expr **out) {
    *out = NULL;
    return true;
}

bool check_external_unused(Binder *b, const Definition *, Pos) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support check external unused yet");
}
