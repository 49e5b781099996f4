#include "tds/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/library.h"
#include "base/runtime.h"

#define SSL_FUNCTIONS(X)                  \
    X(TLS_server_method)                  \
    X(SSL_CTX_new)                        \
    X(SSL_CTX_free)                       \
    X(SSL_CTX_ctrl)                       \
    X(SSL_CTX_set_options)                \
    X(SSL_CTX_set_num_tickets)            \
    X(SSL_CTX_set_alpn_select_cb)         \
    X(SSL_CTX_set_default_passwd_cb)      \
    X(SSL_CTX_use_certificate)            \
    X(SSL_CTX_use_certificate_chain_file) \
    X(SSL_CTX_use_PrivateKey)             \
    X(SSL_CTX_use_PrivateKey_file)        \
    X(SSL_CTX_check_private_key)          \
    X(SSL_select_next_proto)              \
    X(SSL_new)                            \
    X(SSL_free)                           \
    X(SSL_ctrl)                           \
    X(SSL_set_bio)                        \
    X(SSL_set_accept_state)               \
    X(SSL_do_handshake)                   \
    X(SSL_read)                           \
    X(SSL_write)                          \
    X(SSL_has_pending)                    \
    X(SSL_get_error)

static struct { SSL_FUNCTIONS(FUNCTION_POINTER) } ssl;
#define SYMBOL(name) {#name, &ssl.name},

struct TlsIdentity {
    SSL_CTX *context;
};

struct Tls {
    SSL *session;
    BIO *input, *output;
};

static bool fail_to_use(const char *what, Diag *diag) {
    unsigned long error = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    return FAIL(diag, E_USAGE, NOWHERE, "cannot use %s for TLS: %s", what,
                reason ?: "it is damaged");
}

static bool sign_certificate(X509 *certificate, EVP_PKEY *key) {
    enum { DAY_SECONDS = 86400, VALID_DAYS = 3650 };
    uint64_t serial;
    random_bytes(&serial, sizeof serial);
    X509_NAME *name = X509_get_subject_name(certificate);
    X509_EXTENSION *hosts =
        X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1");
    bool ok =
        hosts && X509_set_version(certificate, X509_VERSION_3) &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
        X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) &&
        X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS, 0, NULL) &&
        X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const uint8_t *)"tarn", -1, -1, 0) &&
        X509_set_issuer_name(certificate, name) && X509_add_ext(certificate, hosts, -1) &&
        X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256());
    X509_EXTENSION_free(hosts);
    return ok;
}

static bool use_new_certificate(SSL_CTX *context, Diag *diag) {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    bool ok = key && certificate && sign_certificate(certificate, key) &&
              ssl.SSL_CTX_use_certificate(context, certificate) &&
              ssl.SSL_CTX_use_PrivateKey(context, key);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return ok || fail_to_use("a new certificate", diag);
}

// OpenSSL would ask the terminal for the pass phrase of a locked key.
static int give_no_phrase(char *out, int room, int writing, void *context) {
    (void)out, (void)room, (void)writing, (void)context;
    return -1;
}

static bool use_files(SSL_CTX *context, const char *certificate_path, const char *key_path,
                      Diag *diag) {
    ssl.SSL_CTX_set_default_passwd_cb(context, give_no_phrase);
    if (!ssl.SSL_CTX_use_certificate_chain_file(context, certificate_path))
        return fail_to_use(certificate_path, diag);
    return (ssl.SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) &&
            ssl.SSL_CTX_check_private_key(context)) ||
           fail_to_use(key_path, diag);
}

static int choose_protocol(SSL *session, const uint8_t **out, uint8_t *out_size,
                           const uint8_t *offered, unsigned offered_size, void *context) {
    (void)session, (void)context;
    static const uint8_t known[] = "\7tds/8.0";
    int found = ssl.SSL_select_next_proto((uint8_t **)out, out_size, known, sizeof known - 1,
                                          offered, offered_size);
    return found == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

static void free_context(void *context) { ssl.SSL_CTX_free(context); }

bool tls_identity_open(Arena *arena, const char *certificate_path, const char *key_path,
                       TlsIdentity **out, Diag *diag) {
    static const Symbol symbols[] = {SSL_FUNCTIONS(SYMBOL){0}};
    TRY(library_load("libssl.so.3", "libssl3", symbols, diag));
    SSL_CTX *context = ssl.SSL_CTX_new(ssl.TLS_server_method());
    if (!context) return fail_to_use("OpenSSL", diag);
    arena_defer(arena, free_context, context);
    ssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL);
    // A resumed handshake ends with the client's turn, which drivers do not expect inside packets.
    ssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, NULL);
    ssl.SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    ssl.SSL_CTX_set_num_tickets(context, 0);
    ssl.SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    *out = CLONE(arena, (TlsIdentity){context});
    return certificate_path ? use_files(context, certificate_path, key_path, diag)
                            : use_new_certificate(context, diag);
}

static void free_session(void *session) { ssl.SSL_free(session); }

Tls *tls_open(Arena *arena, TlsIdentity *identity, bool inside_packets) {
    SSL *session = ssl.SSL_new(identity->context);
    if (!session) return NULL;
    arena_defer(arena, free_session, session);
    Tls *tls = CLONE(arena, (Tls){session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem())});
    ssl.SSL_set_bio(session, tls->input, tls->output);
    ssl.SSL_set_accept_state(session);
    if (inside_packets) ssl.SSL_ctrl(session, SSL_CTRL_SET_MAX_PROTO_VERSION, TLS1_2_VERSION, NULL);
    return tls->input && tls->output ? tls : NULL;
}

bool tls_feed(Tls *tls, Str bytes) {
    return !bytes.len || BIO_write(tls->input, bytes.ptr, (int)bytes.len) > 0;
}

size_t tls_drain(Tls *tls, char *out, size_t room) {
    int size = BIO_read(tls->output, out, (int)room);
    return (size_t)MAX(size, 0);
}

static int outcome(Tls *tls, int result) {
    if (result > 0) return result;
    bool starved = ssl.SSL_get_error(tls->session, result) == SSL_ERROR_WANT_READ;
    return starved ? 0 : -1;
}

// Errors queue up by thread, and one that is left over would pass for this call's.
int tls_handshake(Tls *tls) {
    ERR_clear_error();
    return outcome(tls, ssl.SSL_do_handshake(tls->session));
}

ssize_t tls_decrypt(Tls *tls, char *out, size_t room) {
    ERR_clear_error();
    return outcome(tls, ssl.SSL_read(tls->session, out, (int)room));
}

bool tls_encrypt(Tls *tls, Str bytes) {
    return ssl.SSL_write(tls->session, bytes.ptr, (int)bytes.len) > 0;
}

bool tls_has_input(Tls *tls) {
    return BIO_ctrl_pending(tls->input) || ssl.SSL_has_pending(tls->session);
}
