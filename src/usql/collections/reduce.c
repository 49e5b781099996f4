// From a sequence to one value.
#include <math.h>

#include "expr/decimal.h"
#include "usql/collections/kernels.h"
#include "usql/kernels.h"

bool type_has_order(Type type) {
    if (shape_kind(type) != SHAPE_TUPLE)
        return type.kind != TYPE_PACKED && type.kind != TYPE_BINARY;
    Columns parts = shape_parts(type);
    EACH (part, parts) TRY(type_has_order(part->type));
    return true;
}

int compare_by_default(Str a, Str b, Type type) {
    if (!a.ptr || !b.ptr) return !b.ptr - !a.ptr;
    if (type.kind == TYPE_STRING) return compare_in_culture(a, b);
    for (size_t i = 0; i < shape_parts(type).count; i++) {
        int order = compare_by_default(record_field(a, i), record_field(b, i), shape_part(type, i));
        if (order) return order;
    }
    if (type.kind == TYPE_PACKED) return 0;
    Value x = item_value(a, type), y = item_value(b, type);
    int order = value_compare(&x, &y);
    return type_is_real(type) && (isnan(x.real) || isnan(y.real)) ? -order : order;
}

bool equal_by_default(Str a, Str b, Type type) {
    if (!a.ptr || !b.ptr) return a.ptr == b.ptr;
    return type_is_real(type) ? !item_compare(a, b, type) : str_equal(a, b);
}

bool count_kernel(Call *call) {
    EACH_ROW (row, call) vector_set_integer(&call->result, row, call_pack(call, 0, row).count);
    return true;
}

static bool refuse_empty(Call *call) {
    return THROW(call, E_BAD_ARGUMENT, "%s found no element", call->function->name);
}

bool pick_kernel(Call *call) {
    Pick pick = call->function->variant;
    EACH_ROW (row, call) {
        Pack pack = call_pack(call, 0, row);
        if (pick == PICK_SINGLE && pack.count > 1)
            return THROW(call, E_BAD_ARGUMENT, "%s found several elements", call->function->name);
        if (!pack.count && call->arg_count == 1) return refuse_empty(call);
        call_set_item(call, row,
                      pack.count ? pack_item(&pack, pick == PICK_LAST ? pack.count - 1 : 0)
                                 : vector_item(&call->args[1], row));
    }
    return true;
}

typedef struct {
    Int128 exact;
    double real;
    size_t count;
} Total;

// Whole numbers are added as `type`, and must fit it at every step.
static bool add_up(Call *call, const Pack *pack, Type type, Total *out) {
    Type element = sequence_element(call->args[0].type);
    bool is_real = type_is_real(element);
    Int128 least = is_real ? 0 : type_min(type), most = is_real ? 0 : type_max(type);
    for (size_t i = 0; i < pack->count; i++) {
        Value value = item_value(pack_item(pack, i), element);
        if (value.null) continue;
        out->count++;
        if (is_real) {
            out->real += value.real;
        } else if (__builtin_add_overflow(out->exact, value.integer, &out->exact) ||
                   out->exact < least || out->exact > most) {
            return THROW(call, E_OVERFLOW, "overflow: the sum in %s is outside the range of %s",
                         call->function->name, type_name(type));
        }
    }
    return true;
}

bool sum_kernel(Call *call) {
    bool averages = call->function->variant;
    Type type = call->result.type;
    bool widens = averages && type_is_integer(sequence_element(call->args[0].type));
    EACH_ROW (row, call) {
        Pack pack = call_pack(call, 0, row);
        Total total = {0};
        TRY(add_up(call, &pack, widens ? TYPE(INT64) : type, &total));
        size_t divisor = averages ? total.count : 1;
        if (!divisor && !type.nullable) return refuse_empty(call);
        Value value = value_integer(type, total.exact);
        if (!divisor) {
            value = value_null(type);
        } else if (type_is_real(type)) {
            value = value_real(type, (widens ? (double)total.exact : total.real) / (double)divisor);
        } else if (averages) {
            bool fits = decimal_divide((Decimal){total.exact, type.scale}, (Decimal){divisor, 0},
                                       type, ROUND_HALF_EVEN, &value.integer);
            assert(fits), (void)fits;
        }
        vector_set(&call->result, row, &value);
    }
    return true;
}

bool extreme_kernel(Call *call) {
    Type type = call->result.type;
    EACH_ROW (row, call) {
        Pack pack = call_pack(call, 0, row);
        Str best = NULL_ITEM;
        for (size_t i = 0; i < pack.count; i++) {
            Str item = pack_item(&pack, i);
            if (!item.ptr) continue;
            if (!best.ptr || call->function->variant * compare_by_default(item, best, type) > 0)
                best = item;
        }
        if (!best.ptr && !type.nullable) return refuse_empty(call);
        call_set_item(call, row, best);
    }
    return true;
}

bool find_kernel(Call *call) {
    Type type = call->args[1].type;
    EACH_ROW (row, call) {
        Pack pack = call_pack(call, 0, row);
        Str sought = vector_item(&call->args[1], row);
        size_t place = 0;
        while (place < pack.count && !equal_by_default(pack_item(&pack, place), sought, type))
            place++;
        if (call->result.type.kind == TYPE_BOOL) {
            RESULT(call, bool)[row] = place < pack.count;
        } else {
            RESULT(call, int32_t)[row] = place < pack.count ? (int32_t)place : -1;
        }
    }
    return true;
}

bool same_elements_kernel(Call *call) {
    Type type = sequence_element(call->args[0].type);
    EACH_ROW (row, call) {
        Pack a = call_pack(call, 0, row), b = call_pack(call, 1, row);
        bool same = a.count == b.count;
        for (size_t i = 0; same && i < a.count; i++)
            same = equal_by_default(pack_item(&a, i), pack_item(&b, i), type);
        RESULT(call, bool)[row] = same;
    }
    return true;
}
