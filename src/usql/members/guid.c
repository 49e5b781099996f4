// The structure Guid.
#include "base/runtime.h"
#include "convert/parse.h"
#include "usql/members/member.h"

// Where the two digits of each byte are. The first three fields have their lowest byte first.
static const uint8_t places[] = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};

static bool new_guid(Call *call) {
    EACH_ROW (row, call) call_set_text(call, row, random_uuid(call->arena));
    return true;
}

static bool to_bytes(Call *call) {
    EACH_ROW (row, call) {
        const char *text = call_text(call, 0, row).ptr;
        char bytes[sizeof places];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(16 * hex_digit(text[places[i]]) + hex_digit(text[places[i] + 1]));
        call_set_text(call, row, (Str){bytes, sizeof bytes});
    }
    return true;
}

static bool from_bytes(Call *call) {
    static const char digits[] = "0123456789abcdef";
    char text[] = "00000000-0000-0000-0000-000000000000";
    EACH_ROW (row, call) {
        Str bytes = call_text(call, 0, row);
        if (bytes.len != sizeof places)
            return THROW(call, E_BAD_ARGUMENT, "a Guid takes 16 bytes, not %zu", bytes.len);
        for (size_t i = 0; i < bytes.len; i++) {
            text[places[i]] = digits[(uint8_t)bytes.ptr[i] / 16];
            text[places[i] + 1] = digits[(uint8_t)bytes.ptr[i] % 16];
        }
        call_set_text(call, row, (Str){text, sizeof text - 1});
    }
    return true;
}

const Member guid_members[] = {
    STATIC(CS_SELF, "NewGuid", (), .kernel = new_guid, .safe = true, .varies = true),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_BYTES), .kernel = from_bytes, .required = 1),
    EXPANDED(STATIC_METHOD, CS_SELF, CONSTRUCTOR, (), expand_default),
    STATIC_PROPERTY(CS_SELF, "Empty", expand_default),
    METHOD(CS_BYTES, "ToByteArray", (), .kernel = to_bytes, .safe = true),
    {0},
};
