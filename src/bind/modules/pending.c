// What is refused so far.
#include "bind/modules/modules.h"
#include "syntax/lexer.h"

bool bind_create_module(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support create module yet");
}

bool bind_drop_object(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support drop object yet");
}

bool bind_view(Binder *b, const Definition *, Pos, Rel **) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support view yet");
}

bool bind_table_function(Binder *b, Names, Exprs, Rel **) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support table function yet");
}
