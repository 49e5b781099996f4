// The kernels and helpers that operators and several classes share.
#pragma once

#include "expr/compute.h"
#include "expr/packed.h"
#include "expr/shelf.h"
#include "usql/typing.h"

// `return THROW(call, code, format, ...);`
#define THROW(call, code, ...) FAIL((call)->diag, code, NOWHERE, __VA_ARGS__)

static inline int32_t call_int(const Call *call, size_t index, size_t row) {
    return ARG(call, index, int32_t)[row];
}
static inline bool call_has(const Call *call, size_t index, TypeKind kind) {
    return index < call->arg_count && call->args[index].type.kind == kind;
}
// A null string or array is empty.
static inline Str call_text_or_empty(const Call *call, size_t index, size_t row) {
    return vector_is_null(&call->args[index], row) ? STR("") : call_text(call, index, row);
}

// arithmetic.c: `op` on two operands of the promoted `type`, of which `right` is the second.
const Function *arithmetic_function(Operator op, Type type, bool checked, const Expr *right);

// numbers.c: between numbers, chars, bools and enumerations.
extern const Function wrapping_cast;  // Neither side is a decimal, or the result is a real.
extern const Function checked_cast;
extern const Function rounding_cast;  // Checked, and takes halves to even.

// members/time.c: + and - of times and spans.
extern const Function time_add, time_subtract;

// members/format.c
extern const Function concatenation;
Kernel to_string;
// An argument for a message.
const char *call_show(const Call *call, size_t index, size_t row);
// Fails if a string would grow past what one row may hold.
MUST_USE bool check_text_size(Call *call, size_t bytes);
MUST_USE bool add_padding(Call *call, Builder *text, int32_t point, size_t count);

// members/array.c
bool chars_contain(Str chars, int32_t unit);

// members/offset.c: DateTimeOffsets are compared and subtracted as their times in UTC.
Exprs offsets_in_utc(const Site *at, Operator op, Exprs operands);
extern const Function new_offset;  // From a DateTime, and any offset.

// members/value.c
Kernel compare_values;
Kernel same_bytes;  // Gives the first argument's bytes the result's type.

// members/string.c. The receiver is the string.
bool refuse_range(Call *call, size_t row);
// The part that the argument at `first`, and a count after it if there is one, select.
MUST_USE bool call_slice(Call *call, size_t row, size_t first, Str *out);
// An argument that is a string or a char.
Str call_needle(const Call *call, size_t index, size_t row, Builder *scratch);

// collation.c: orders strings as en-US does, or by their UTF-16 units.
int compare_in_culture(Str a, Str b);
int compare_ordinal(Str a, Str b);
