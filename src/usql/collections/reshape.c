// From sequences to a sequence.
#include <stdlib.h>

#include "usql/collections/kernels.h"
#include "usql/kernels.h"

SPECIALIZED void add_all(Packer *packer, Pack pack) {
    if (packer->width && !pack.ends) {
        packer_add(packer, (Str){pack.items, pack.count * pack.width});
        return;
    }
    for (size_t i = 0; i < pack.count; i++) packer_add(packer, pack_item(&pack, i));
}

bool concatenate_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    bool copies = call->arg_count == 1 && shape_kind(call->result.type) != SHAPE_SQL_MAP;
    size_t *widths = NEW_ARRAY(call->arena, size_t, call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++) widths[i] = pack_width(call->args[i].type);
    EACH_ROW (row, call) {
        if (copies) {
            call_set_text(call, row, call_text(call, 0, row));
            continue;
        }
        for (size_t i = 0; i < call->arg_count; i++) {
            Str list = call_text(call, i, row);
            if (packer.width && widths[i]) {
                packer_add(&packer, list);
            } else {
                add_all(&packer, pack_open(list, widths[i]));
            }
        }
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

bool flatten_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        Pack outer = call_pack(call, 0, row);
        for (size_t i = 0; i < outer.count; i++) {
            Str inner = pack_item(&outer, i);
            if (!inner.ptr) return THROW(call, E_NULL_VALUE, "SelectMany got a null sequence");
            add_all(&packer, pack_open(inner, packer.width));
        }
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

static bool reverse_chars(Call *call) {
    Builder reversed = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str chars = call_text(call, 0, row);
        char *restrict out = builder_reserve(&reversed, chars.len);
        for (size_t i = 0; i < chars.len / 2; i++)
            memcpy(out + 2 * i, chars.ptr + chars.len - 2 * (i + 1), 2);
        reversed.len = chars.len;
        call_take_text(call, row, &reversed);
    }
    return true;
}

bool reverse_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    if (packer.width == sizeof(uint16_t)) return reverse_chars(call);
    EACH_ROW (row, call) {
        Pack pack = call_pack(call, 0, row);
        for (size_t i = pack.count; i--;) packer_add(&packer, pack_item(&pack, i));
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

bool zip_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        Pack a = call_pack(call, 0, row), b = call_pack(call, 1, row);
        for (size_t i = 0; i < MIN(a.count, b.count); i++)
            packer_add_pair(&packer, pack_item(&a, i), pack_item(&b, i));
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

bool project_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        Pack pack = call_pack(call, 0, row);
        for (size_t i = 0; i < pack.count; i++)
            packer_add(&packer, record_field(pack_item(&pack, i), (size_t)call->function->variant));
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

// The count is the second argument.
static bool check_count(Call *call, size_t row, Packer *packer, size_t item_size) {
    int32_t count = call_int(call, 1, row);
    packer_expect(packer, (size_t)count * item_size);
    return count >= 0 ||
           THROW(call, E_BAD_ARGUMENT, "%s cannot make %d elements", call->function->name, count);
}

bool range_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        TRY(check_count(call, row, &packer, sizeof(int32_t)));
        int64_t next = call_int(call, 0, row), end = next + call_int(call, 1, row);
        if (end - 1 > INT32_MAX)
            return THROW(call, E_BAD_ARGUMENT, "Range would pass the greatest int");
        for (; next < end && !packer.too_large; next++)
            packer_add(&packer, (Str){(const char *)&(int32_t){(int32_t)next}, sizeof(int32_t)});
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

bool repeat_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        Str item = vector_item(&call->args[0], row);
        TRY(check_count(call, row, &packer, item.len + (packer.width ? 0 : sizeof(uint32_t))));
        for (int32_t left = call_int(call, 1, row); left && !packer.too_large; left--)
            packer_add(&packer, item);
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

typedef struct {
    const Call *call;
    size_t row;
    Columns fields;
    Pack tuples;
} Sorting;

static int compare_places(const void *left, const void *right, void *context) {
    const Sorting *s = context;
    int a = *(const int *)left, b = *(const int *)right;
    Str x = pack_item(&s->tuples, (size_t)a), y = pack_item(&s->tuples, (size_t)b);
    for (size_t key = 1; key < s->fields.count; key++) {
        Str p = record_field(x, key), q = record_field(y, key);
        int32_t how = call_int(s->call, key, s->row);
        int order = how > 1 && p.ptr && q.ptr ? compare_ordinal(p, q)
                                              : compare_by_default(p, q, s->fields.items[key].type);
        if (order) return how % 2 ? -order : order;
    }
    return a - b;
}

bool sort_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type);
    Columns fields = shape_parts(sequence_element(call->args[0].type));
    Ints places = {0};
    EACH_ROW (row, call) {
        Sorting sorting = {call, row, fields, call_pack(call, 0, row)};
        for (places.count = 0; places.count < sorting.tuples.count;)
            APPEND(call->arena, &places, (int)places.count);
        if (places.count)
            qsort_r(places.items, places.count, sizeof(int), compare_places, &sorting);
        EACH (place, places)
            packer_add(&packer, record_field(pack_item(&sorting.tuples, (size_t)*place), 0));
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}
