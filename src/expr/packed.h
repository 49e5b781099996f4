// Expressions and kernels over the packed values of base/pack.h.
#pragma once

#include "base/pack.h"
#include "expr/expr.h"

// An argument that is not null in this row.
static inline Pack call_pack(const Call *call, size_t index, size_t row) {
    return pack_open(call_text(call, index, row), pack_width(call->args[index].type));
}
// Copies the item into the result.
static inline void call_set_item(Call *call, size_t row, Str item) {
    if (item.ptr && type_has_cells(call->result.type)) {
        call_set_text(call, row, item);
    } else {
        vector_set_item(&call->result, row, item);
    }
}
// Finishes the packer's value, and copies it into the result.
MUST_USE bool call_take_pack(Call *call, size_t row, Packer *packer);

// Packs its arguments as the elements or fields of its result.
extern const Function pack_arguments;

// These never fail. They give null for a null, or for a place outside the sequence, and so have
// nullable types; `expr_retype` them where that cannot happen.
const Expr *packed_count(Arena *arena, const Expr *sequence);                       // A long.
const Expr *packed_element(Arena *arena, const Expr *sequence, const Expr *place);  // A long.
const Expr *packed_field(Arena *arena, const Expr *record, size_t index);
