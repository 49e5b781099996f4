// What is refused so far.
#include "bind/tables/tables.h"
#include "syntax/lexer.h"

bool bind_add_indexes(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support add indexes yet");
}

bool bind_drop_index(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support drop index yet");
}

bool bind_drop_constraint(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support drop constraint yet");
}

bool bind_add_default(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support add default yet");
}

bool bind_alter_column(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support alter column yet");
}

bool bind_rename_column(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support rename column yet");
}

bool bind_alter_options(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support alter options yet");
}

bool bind_rename(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support rename yet");
}

bool bind_transfer(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support transfer yet");
}

bool bind_split_range(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support split range yet");
}

bool bind_merge_range(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support merge range yet");
}

bool bind_switch(Binder *b, const Statement *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support switch yet");
}

bool bind_new_row(Binder *b, const Table *, Names, Exprs, Pos, Exprs *) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support new row yet");
}

bool bind_column_default(Binder *b, const Column *, Pos, const Expr **) {
    return FAIL(b->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support column default yet");
}
