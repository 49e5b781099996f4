#include "convert/guid.h"

#include "base/common.h"

// Where the two digits of each byte are. The first three groups have their lowest byte first.
static const uint8_t places[GUID_SIZE] = {6,  4,  2,  0,  11, 9,  16, 14,
                                          19, 21, 24, 26, 28, 30, 32, 34};

static inline int digit_value(char digit) { return (digit & 15) + 9 * (digit >> 6 & 1); }

void guid_to_bytes(const char text[GUID_TEXT_SIZE], char bytes[GUID_SIZE]) {
#pragma GCC unroll 16
    for (size_t i = 0; i < GUID_SIZE; i++)
        bytes[i] = (char)(16 * digit_value(text[places[i]]) + digit_value(text[places[i] + 1]));
}

void guid_from_bytes(const char bytes[GUID_SIZE], char text[GUID_TEXT_SIZE]) {
    static const char digits[] = "0123456789abcdef";
    text[8] = text[13] = text[18] = text[23] = '-';
#pragma GCC unroll 16
    for (size_t i = 0; i < GUID_SIZE; i++) {
        uint8_t byte = (uint8_t)bytes[i];
        text[places[i]] = digits[byte / 16];
        text[places[i] + 1] = digits[byte % 16];
    }
}
