#include "expr/new_guid.h"

#include <openssl/rand.h>

#include "convert/guid.h"

// Version 4, as RFC 9562 has it. OpenSSL's generator is many times as fast as the system's.
bool new_guid_kernel(Call *call) {
    uint8_t *random = arena_alloc(call->arena, call->rows * GUID_SIZE);
    if (RAND_bytes(random, (int)call->rows * GUID_SIZE) != 1)
        return FAIL(call->diag, E_INTERNAL, NOWHERE, "cannot draw random bytes");
    EACH_ROW (row, call) {
        uint8_t *bytes = random + row * GUID_SIZE;
        char text[GUID_TEXT_SIZE];
        bytes[7] = (bytes[7] & 0x0F) | 0x40;
        bytes[8] = (bytes[8] & 0x3F) | 0x80;
        guid_from_bytes((const char *)bytes, text);
        call_set_text(call, row, (Str){text, sizeof text});
    }
    return true;
}
