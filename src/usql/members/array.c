// What all sequences have apart from LINQ, byte[] among them.
#include "usql/classes.h"
#include "usql/collections/kernels.h"
#include "usql/kernels.h"

bool chars_contain(Str chars, int32_t unit) {
    for (size_t i = 0; i < chars.len; i += sizeof(uint16_t)) {
        uint16_t candidate;
        memcpy(&candidate, chars.ptr + i, sizeof candidate);
        if (candidate == unit) return true;
    }
    return false;
}

static bool element_at(Call *call) {
    size_t width = pack_width(call->args[0].type);
    EACH_ROW (row, call) {
        Pack pack = pack_open(call_text(call, 0, row), width);
        int32_t index = call_int(call, 1, row);
        if ((size_t)index >= pack.count) {
            return THROW(call, E_BAD_ARGUMENT,
                         "the index %d is out of range for an array of length %zu", index,
                         pack.count);
        }
        call_set_item(call, row, pack_item(&pack, (size_t)index));
    }
    return true;
}

const Member array_members[] = {
    PROPERTY(CS_INT, "Length", .kernel = count_kernel, .required = 1),
    PROPERTY(CS_LONG, "LongLength", .kernel = count_kernel, .required = 1),
    PROPERTY(CS_INT, "Count", .kernel = count_kernel, .required = 1),
    METHOD(CS_ELEMENT, INDEXER, (CS_INT), .kernel = element_at, .required = 1),
    {0},
};
