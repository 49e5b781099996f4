#include "convert/digest.h"

#include <openssl/evp.h>

struct Digest {
    EVP_MD *algorithm;
    EVP_MD_CTX *context;
    unsigned char sum[EVP_MAX_MD_SIZE];
};

static void close_digest(void *digest) {
    EVP_MD_CTX_free(((Digest *)digest)->context);
    EVP_MD_free(((Digest *)digest)->algorithm);
}

bool digest_open(Arena *arena, const char *algorithm, Digest **out, Diag *diag) {
    Digest *digest = *out = NEW(arena, Digest);
    digest->algorithm = EVP_MD_fetch(NULL, algorithm, NULL);
    digest->context = EVP_MD_CTX_new();
    arena_defer(arena, close_digest, digest);
    return (digest->algorithm && digest->context) ||
           FAIL(diag, E_UNSUPPORTED, NOWHERE, "this machine's OpenSSL lacks %s", algorithm);
}

bool digest_compute(Digest *digest, Str bytes, Str *out, Diag *diag) {
    unsigned size;
    if (!EVP_DigestInit_ex2(digest->context, digest->algorithm, NULL) ||
        !EVP_DigestUpdate(digest->context, bytes.ptr, bytes.len) ||
        !EVP_DigestFinal_ex(digest->context, digest->sum, &size)) {
        return FAIL(diag, E_MEMORY, NOWHERE, "cannot compute a digest");
    }
    *out = (Str){(const char *)digest->sum, size};
    return true;
}
