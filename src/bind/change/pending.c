// What is refused so far.
#include "bind/change/change.h"
#include "syntax/lexer.h"

bool bind_change(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support change yet");
}
