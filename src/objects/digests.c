#include "objects/digests.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdio.h>

Str bytes_digest(Arena *arena, const char *algorithm, Str bytes) {
    unsigned char *sum = arena_alloc(arena, EVP_MAX_MD_SIZE);
    size_t size = 0;
    EVP_Q_digest(NULL, algorithm, NULL, bytes.ptr, bytes.len, sum, &size);
    return (Str){(char *)sum, size};
}

Str bytes_hmac(Arena *arena, Str key, Str bytes) {
    unsigned char *sum = arena_alloc(arena, EVP_MAX_MD_SIZE);
    unsigned size = 0;
    HMAC(EVP_sha256(), key.ptr, (int)key.len, (const uint8_t *)bytes.ptr, bytes.len, sum, &size);
    return (Str){(char *)sum, size};
}

Str bytes_hex(Arena *arena, Str bytes) {
    char *text = arena_alloc(arena, 2 * bytes.len + 1);
    for (size_t i = 0; i < bytes.len; i++) snprintf(text + 2 * i, 3, "%02x", (uint8_t)bytes.ptr[i]);
    return (Str){text, 2 * bytes.len};
}

Str bytes_base64(Arena *arena, Str bytes) {
    unsigned char *text = arena_alloc(arena, bytes.len / 3 * 4 + 5);
    int size = EVP_EncodeBlock(text, (const uint8_t *)bytes.ptr, (int)bytes.len);
    return (Str){(char *)text, (size_t)size};
}

bool bytes_from_base64(Arena *arena, Str text, Str *out) {
    unsigned char *bytes = arena_alloc(arena, text.len);
    int size = EVP_DecodeBlock(bytes, (const uint8_t *)text.ptr, (int)text.len);
    int padding = str_ends_with(text, STR("=")) + str_ends_with(text, STR("=="));
    TRY(size > padding);
    *out = (Str){(char *)bytes, (size_t)(size - padding)};
    return true;
}
