// The structure Guid.
#include "convert/guid.h"

#include "expr/new_guid.h"
#include "usql/members/member.h"

static bool to_bytes(Call *call) {
    EACH_ROW (row, call) {
        char bytes[GUID_SIZE];
        guid_to_bytes(call_text(call, 0, row).ptr, bytes);
        call_set_text(call, row, (Str){bytes, sizeof bytes});
    }
    return true;
}

static bool from_bytes(Call *call) {
    EACH_ROW (row, call) {
        Str bytes = call_text(call, 0, row);
        if (bytes.len != GUID_SIZE)
            return THROW(call, E_BAD_ARGUMENT, "a Guid takes 16 bytes, not %zu", bytes.len);
        char text[GUID_TEXT_SIZE];
        guid_from_bytes(bytes.ptr, text);
        call_set_text(call, row, (Str){text, sizeof text});
    }
    return true;
}

const Member guid_members[] = {
    METHOD(CS_STRING, "ToString", (), .sql = "$1", .kernel = same_bytes, .safe = true),
    STATIC(CS_SELF, "NewGuid", (), .kernel = new_guid_kernel, .safe = true, .varies = true),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_BYTES), .kernel = from_bytes, .required = 1),
    EXPANDED(STATIC_METHOD, CS_SELF, CONSTRUCTOR, (), expand_default),
    STATIC_PROPERTY(CS_SELF, "Empty", expand_default),
    METHOD(CS_BYTES, "ToByteArray", (), .kernel = to_bytes, .safe = true),
    {0},
};
