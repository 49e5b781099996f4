// A sealed secret is the hexadecimal of a nonce, a tag and the text under AES-256-GCM. The cipher's
// key is the SHA-256 of the key's text, which is the same in the variable and in the file.
#include "remote/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/runtime.h"
#include "convert/format.h"
#include "convert/parse.h"
#include "store/path.h"

enum { NONCE_BYTES = 12, TAG_BYTES = 16, HEAD_BYTES = NONCE_BYTES + TAG_BYTES };
enum { SHORTEST_KEY = 16, LONGEST_KEY = 1024, NEW_KEY_BYTES = 32 };

static Str variable(const char *name) { return str_from(getenv(name) ?: ""); }

static Str hex_text(Arena *arena, Str bytes) {
    return format_value(arena, &(Value){TYPE(BINARY), .text = bytes});
}

static bool key_path(Arena *arena, Str *out, Diag *diag) {
    Str folder = variable("XDG_CONFIG_HOME"), home = variable("HOME");
    if (!folder.len && home.len) folder = path_join(arena, home, STR(".config"));
    *out = str_format(arena, "%.*s/tarn/secret-key", STR_ARG(folder));
    return str_starts_with(folder, STR("/")) ||
           FAIL(diag, E_SECRET, NOWHERE, "there is no home folder for the key to secrets");
}

// The nearest folder that exists decides, after its links.
static bool lies_in_lake(Arena *arena, Store *store, Str path) {
    char *real;
    while (!(real = realpath(str_to_c(arena, path), NULL)) && path.len > 1)
        path = path_parent(path);
    bool inside = false;
    Strs roots = store_roots(store, arena);
    EACH (root, roots) inside |= real && path_within(str_from(real), *root);
    free(real);
    return inside;
}

static void make_folders(Arena *arena, Str folder) {
    if (!access(str_to_c(arena, folder), F_OK) || folder.len <= 1) return;
    make_folders(arena, path_parent(folder));
    mkdir(str_to_c(arena, folder), 0700);
}

// A link makes the whole file appear at once, and of two that race, one wins.
static bool make_key_file(Arena *arena, Str path, Diag *diag) {
    char random[NEW_KEY_BYTES];
    random_bytes(random, sizeof random);
    Str key = str_format(arena, "%.*s\n", STR_ARG(hex_text(arena, (Str){random, sizeof random})));
    make_folders(arena, path_parent(path));
    const char *draft = str_to_c(arena, path_temporary(arena, path_parent(path)));
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = file >= 0 && write(file, key.ptr, key.len) == (ssize_t)key.len && !fsync(file) &&
              (!link(draft, path.ptr) || errno == EEXIST);
    if (!ok) diag_set(diag, E_SECRET, NOWHERE, "cannot write %s: %s", path.ptr, strerror(errno));
    if (file >= 0) close(file);
    unlink(draft);
    return ok;
}

static bool read_key_file(Arena *arena, Str path, Str *out, Diag *diag) {
    char *text = arena_alloc(arena, LONGEST_KEY);
    int file = open(path.ptr, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, text, LONGEST_KEY);
    if (size < 0)
        diag_set(diag, E_SECRET, NOWHERE, "cannot read %s: %s", path.ptr, strerror(errno));
    if (file >= 0) close(file);
    *out = (Str){text, (size_t)MAX(size, 0)};
    return size >= 0;
}

// With a `store`, the key is for sealing: it is made if need be.
static bool find_key(Arena *arena, Store *store, uint8_t out[SHA256_DIGEST_LENGTH], Diag *diag) {
    Str text = variable(SECRET_KEY_VARIABLE), path;
    if (!text.len) {
        TRY(key_path(arena, &path, diag));
        if (store && lies_in_lake(arena, store, path))
            return FAIL(diag, E_SECRET, NOWHERE, "the key %s would lie inside the lake", path.ptr);
        TRY(!store || !access(path.ptr, F_OK) || make_key_file(arena, path, diag));
        TRY(read_key_file(arena, path, &text, diag));
    }
    text = trim_blanks(text);
    if (text.len < SHORTEST_KEY) {
        return FAIL(diag, E_SECRET, NOWHERE, "the key to secrets has fewer than %d characters",
                    SHORTEST_KEY);
    }
    return SHA256((const uint8_t *)text.ptr, text.len, out);
}

// Encrypts or decrypts, in place, the text that follows the head.
static bool run_cipher(const uint8_t *key, uint8_t *box, size_t size, bool sealing) {
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    uint8_t *tag = box + NONCE_BYTES, *text = box + HEAD_BYTES;
    int written;
    bool ok = cipher && EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), NULL, key, box, sealing) &&
              EVP_CipherUpdate(cipher, text, &written, text, (int)(size - HEAD_BYTES)) &&
              (sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, tag)) &&
              EVP_CipherFinal_ex(cipher, box + size, &written) &&
              (!sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, tag));
    EVP_CIPHER_CTX_free(cipher);
    return ok;
}

bool secret_seal(Arena *arena, Store *store, Str secret, Str *out, Diag *diag) {
    uint8_t key[SHA256_DIGEST_LENGTH];
    TRY(find_key(arena, store, key, diag));
    size_t size = HEAD_BYTES + secret.len;
    char *box = arena_alloc(arena, size);
    random_bytes(box, NONCE_BYTES);
    memcpy(box + HEAD_BYTES, secret.ptr, secret.len);
    if (!run_cipher(key, (uint8_t *)box, size, true))
        return FAIL(diag, E_SECRET, NOWHERE, "OpenSSL cannot encrypt with AES-256-GCM");
    *out = hex_text(arena, (Str){box, size});
    return true;
}

bool secret_open(Arena *arena, Str sealed, Str *out, Diag *diag) {
    uint8_t key[SHA256_DIGEST_LENGTH];
    TRY(find_key(arena, NULL, key, diag));
    char *box = arena_alloc(arena, sealed.len / 2);
    size_t size;
    if (parse_hex(sealed, box, &size) || size < HEAD_BYTES ||
        !run_cipher(key, (uint8_t *)box, size, false))
        return FAIL(diag, E_SECRET, NOWHERE, "it was encrypted with another key");
    *out = (Str){box + HEAD_BYTES, size - HEAD_BYTES};
    return true;
}
