// The methods that match elements with equal ones.
#include <math.h>

#include "convert/unicode.h"
#include "usql/collections/kernels.h"
#include "usql/kernels.h"

// The elements of one sequence, found by their keys.
typedef struct {
    Arena *arena;
    Type key_type;
    bool of_pairs;  // Otherwise an element is its own key.
    Pack pack;
    Ints slots;  // Each 0, or 1 more than the place of a key's first element.
    Ints next;   // For each element, the place of the next with its key, or 0.
} Index;

static Index index_new(const Call *call, size_t argument, bool of_pairs) {
    Type element = sequence_element(call->args[argument].type);
    return (Index){call->arena, of_pairs ? shape_part(element, 0) : element, .of_pairs = of_pairs};
}

static Str key_at(const Index *index, size_t place) {
    Str item = pack_item(&index->pack, place);
    return index->of_pairs ? record_field(item, 0) : item;
}

static size_t hash_of(Str key, Type type) {
    if (key.ptr && type_is_real(type)) {  // These have several forms that are equal.
        double real = item_value(key, type).real;
        if (real == 0 || isnan(real)) return 0;
    }
    uint64_t hash = 14695981039346656037U;  // FNV-1a
    for (size_t i = 0; i < key.len; i++) hash = (hash ^ (uint8_t)key.ptr[i]) * 1099511628211U;
    return hash ^ hash >> 32;
}

static int *slot_of(const Index *index, Str key) {
    for (size_t i = hash_of(key, index->key_type);; i++) {
        int *slot = &index->slots.items[i & (index->slots.count - 1)];
        if (!*slot || equal_by_default(key, key_at(index, (size_t)*slot - 1), index->key_type))
            return slot;
    }
}

static void clear(Arena *arena, Ints *list, size_t count) {
    if (count > list->capacity) *list = (Ints){NEW_ARRAY(arena, int, 2 * count), 0, 2 * count};
    list->count = count;
    if (count) memset(list->items, 0, count * sizeof(int));
}

static void index_fill(Index *index, Pack pack) {
    size_t size = 4;
    while (size < 2 * pack.count) size *= 2;
    index->pack = pack;
    clear(index->arena, &index->slots, size);
    clear(index->arena, &index->next, pack.count);
    for (size_t place = pack.count; place--;) {
        int *slot = slot_of(index, key_at(index, place));
        if (*slot) index->next.items[place] = *slot - 1;
        *slot = (int)place + 1;
    }
}

static bool is_first(const Index *index, size_t place) {
    return (size_t)*slot_of(index, key_at(index, place)) == place + 1;
}

// The values of the pairs with this key, as a sequence.
static bool values_of(const Index *index, Str key, Packer *packer, Str *out, Diag *diag) {
    for (int place = *slot_of(index, key) - 1; place >= 0;) {
        packer_add(packer, record_field(pack_item(&index->pack, (size_t)place), 1));
        place = index->next.items[place] ? index->next.items[place] : -1;
    }
    return packer_finish(packer, out, diag);
}

bool set_kernel(Call *call) {
    Keeping operation = call->function->variant;
    // With a comparer, each element comes as the value of a pair.
    bool of_pairs =
        !type_same(sequence_element(call->args[0].type), sequence_element(call->result.type));
    Packer packer = packer_new(call->arena, call->result.type);
    Index left = index_new(call, 0, of_pairs), right = left;
    EACH_ROW (row, call) {
        index_fill(&left, call_pack(call, 0, row));
        if (operation) index_fill(&right, call_pack(call, 1, row));
        for (size_t i = 0; i < left.pack.count; i++) {
            if (operation && !*slot_of(&right, key_at(&left, i)) != (operation == KEEP_UNSHARED))
                continue;
            Str item = pack_item(&left.pack, i);
            if (is_first(&left, i)) packer_add(&packer, of_pairs ? record_field(item, 1) : item);
        }
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

static Packer inner_packer(Call *call) {
    return packer_new(call->arena, shape_part(sequence_element(call->result.type), 1));
}

bool group_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type), inner = inner_packer(call);
    Index index = index_new(call, 0, true);
    EACH_ROW (row, call) {
        index_fill(&index, call_pack(call, 0, row));
        for (size_t i = 0; i < index.pack.count; i++) {
            Str key = key_at(&index, i), values;
            if (!is_first(&index, i)) continue;
            TRY(values_of(&index, key, &inner, &values, call->diag));
            packer_add_pair(&packer, key, values);
        }
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

bool join_kernel(Call *call) {
    Packer packer = packer_new(call->arena, call->result.type), inner = inner_packer(call);
    Index right = index_new(call, 1, true);
    EACH_ROW (row, call) {
        Pack left = call_pack(call, 0, row);
        index_fill(&right, call_pack(call, 1, row));
        for (size_t i = 0; i < left.count; i++) {
            Str pair = pack_item(&left, i), key = record_field(pair, 0), matches = STR("");
            if (key.ptr) TRY(values_of(&right, key, &inner, &matches, call->diag));
            packer_add_pair(&packer, record_field(pair, 1), matches);
        }
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

bool dictionary_kernel(Call *call) {
    Index index = index_new(call, 0, true);
    EACH_ROW (row, call) {
        index_fill(&index, call_pack(call, 0, row));
        for (size_t i = 0; i < index.pack.count; i++) {
            if (!key_at(&index, i).ptr)
                return THROW(call, E_NULL_VALUE, "a Dictionary's key cannot be null");
            if (index.next.items[i])
                return THROW(call, E_BAD_ARGUMENT, "a Dictionary cannot have a key twice");
        }
        call_set_text(call, row, call_text(call, 0, row));
    }
    return true;
}
