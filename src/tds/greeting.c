#include "tds/greeting.h"

#include <arpa/inet.h>

enum { MOST_GREETING_BYTES = 64 << 10, MOST_HANDSHAKE_BYTES = 16 << 10 };
enum {
    OPTION_VERSION,
    OPTION_ENCRYPTION,
    OPTION_INSTANCE,
    OPTION_THREAD,
    OPTION_MARS,
    END_OF_LIST = 0xFF
};
typedef enum { ENCRYPT_LOGIN, ENCRYPT_ALL, ENCRYPT_NOTHING, ENCRYPT_REQUIRED } Encryption;
enum { FEATURE_ENTRA = 2, FEATURE_UTF8 = 10 };
enum { TDS_7_3 = 0x73000000, TDS_7_4 = 0x74000004, TDS_8 = 0x08000000 };

// The version that a dedicated pool gives at login: 12.0.2531.
static const char server_version[] = {12, 0, 0x09, (char)0xE3};

typedef struct {
    Encryption encryption;
    bool wants_mars;
} Prelogin;

static Reader reader_at(Str message, size_t offset) {
    Reader reader = {.rest = message};
    take_bytes(&reader, offset);
    return reader;
}

static bool receive(Channel *channel, MessageType type) {
    Link *link = &channel->link;
    TRY(link_await(link));
    TRY(*link->unread.ptr == (char)type ||
        link_break(link, "it does not log in by TDS 7.3 or later"));
    return channel_begin(channel) && channel_receive_all(channel);
}

static bool receive_prelogin(Channel *channel, Prelogin *out) {
    TRY(receive(channel, MESSAGE_PRELOGIN));
    Reader options = reader_open(channel);
    Str message = options.rest;
    *out = (Prelogin){.encryption = ENCRYPT_NOTHING};
    for (uint64_t option; (option = take_number(&options, 1)) != END_OF_LIST;) {
        Reader value = reader_at(message, ntohs((uint16_t)take_number(&options, 2)));
        Str bytes = take_bytes(&value, ntohs((uint16_t)take_number(&options, 2)));
        if (options.fault || value.fault)
            return link_break(&channel->link, "its PRELOGIN is malformed");
        if (option == OPTION_ENCRYPTION && bytes.len)
            out->encryption = *bytes.ptr & ENCRYPT_REQUIRED;
        if (option == OPTION_MARS && bytes.len) out->wants_mars = *bytes.ptr;
    }
    return true;
}

static bool send_prelogin(Arena *arena, Channel *channel, Encryption encryption) {
    static const uint8_t sizes[] = {[OPTION_VERSION] = sizeof server_version + 2,
                                    [OPTION_ENCRYPTION] = 1,
                                    [OPTION_INSTANCE] = 1,
                                    [OPTION_THREAD] = 0,
                                    [OPTION_MARS] = 1};
    enum { OPTION_BYTES = 5 };
    Builder out = {.arena = arena};
    uint16_t offset = COUNT_OF(sizes) * OPTION_BYTES + 1;
    for (size_t option = 0; option < COUNT_OF(sizes); offset += sizes[option++]) {
        put_number(&out, option, 1);
        put_number(&out, htons(offset), 2);
        put_number(&out, htons(sizes[option]), 2);
    }
    put_number(&out, END_OF_LIST, 1);
    put_number(&out, load_32(server_version), sizes[OPTION_VERSION]);
    put_number(&out, encryption, 1);
    put_number(&out, 0, sizes[OPTION_INSTANCE] + sizes[OPTION_MARS]);
    channel_send(channel, builder_str(&out));
    return channel_end(channel);
}

static bool send_handshake(Channel *channel, Tls *tls) {
    char bytes[MOST_HANDSHAKE_BYTES];
    size_t size = tls_drain(tls, bytes, sizeof bytes);
    if (!size) return true;
    channel->sent_type = MESSAGE_PRELOGIN;
    do channel_send(channel, (Str){bytes, size});
    while ((size = tls_drain(tls, bytes, sizeof bytes)));
    bool ok = channel_end(channel);
    channel->sent_type = MESSAGE_REPLY;
    return ok;
}

static bool shake_hands_in_packets(Arena *arena, Channel *channel, TlsIdentity *identity) {
    Tls *tls = tls_open(arena, identity, true);
    int progress = tls ? 0 : -1;
    while (!progress) {
        TRY(receive(channel, MESSAGE_PRELOGIN));
        progress = tls_feed(tls, buffer_str(&channel->received)) ? tls_handshake(tls) : -1;
        TRY(send_handshake(channel, tls));
    }
    if (progress < 0) return link_break(&channel->link, "the TLS handshake failed");
    return link_encrypt(&channel->link, tls);
}

// TDS 8 starts with TLS, and so needs no agreement on it.
static bool start_tls_if_strict(Arena *arena, Link *link, TlsIdentity *identity) {
    enum { TLS_HANDSHAKE_RECORD = 22 };
    TRY(link_await(link));
    if (*link->unread.ptr != TLS_HANDSHAKE_RECORD) return true;
    Tls *tls = tls_open(arena, identity, false);
    return tls && link_encrypt(link, tls);
}

static Encryption agree(Encryption wanted, bool is_local) {
    if (wanted == ENCRYPT_ALL || wanted == ENCRYPT_REQUIRED) return ENCRYPT_ALL;
    return is_local ? wanted : ENCRYPT_REQUIRED;
}

static bool start(Arena *arena, Channel *channel, TlsIdentity *identity, bool is_local,
                  Encryption *agreed) {
    Link *link = &channel->link;
    Prelogin asked;
    TRY(start_tls_if_strict(arena, link, identity) && receive_prelogin(channel, &asked));
    *agreed = link->tls ? ENCRYPT_NOTHING : agree(asked.encryption, is_local);
    TRY(send_prelogin(arena, channel, *agreed));
    if (*agreed == ENCRYPT_REQUIRED && asked.encryption == ENCRYPT_NOTHING)
        return link_break(link, "a client on another machine must use TLS");
    // Most drivers go on without MARS. Microsoft's ODBC driver hangs up, and does not say why.
    if (asked.wants_mars && !link_await(link)) link->fault = "it needs MARS, which tarn lacks";
    return *agreed == ENCRYPT_NOTHING || shake_hands_in_packets(arena, channel, identity);
}

// The places of what LOGIN7's fixed part holds. A field there is an offset and a length.
enum {
    AT_VERSION = 4,
    AT_FLAGS = 24,
    AT_HOST = 36,
    AT_USER = 40,
    AT_PASSWORD = 44,
    AT_PROGRAM = 48,
    AT_EXTENSION = 56,
    AT_DATABASE = 68,
};
enum { USES_WINDOWS_LOGIN = 1 << 15, CHANGES_PASSWORD = 1 << 24, HAS_EXTENSION = 1 << 28 };

static Str login_field(Reader *login, size_t place, size_t unit_bytes) {
    enum { MOST_FIELD_UNITS = 255 };
    Reader field = reader_at(login->rest, place);
    size_t offset = take_number(&field, 2), length = take_number(&field, 2);
    Reader value = reader_at(login->rest, length ? offset : 0);
    Str bytes = take_bytes(&value, length * unit_bytes);
    if (field.fault || value.fault || length > MOST_FIELD_UNITS)
        reader_fail(login, "its login is malformed");
    return bytes;
}

static Str login_text(Arena *arena, Reader *login, size_t place) {
    Str field = login_field(login, place, 2);
    uint8_t *bytes = arena_copy(arena, field.ptr, field.len);
    for (size_t i = 0; place == AT_PASSWORD && i < field.len; i++)
        bytes[i] = (uint8_t)(bytes[i] << 4 | bytes[i] >> 4) ^ 0x5A;
    return text_from_utf16(arena, (Str){(char *)bytes, field.len});
}

static void read_features(Reader *login, LoginRequest *out) {
    Reader pointer = {.rest = login_field(login, AT_EXTENSION, 1)};
    if (!pointer.rest.len) return;
    Reader features = reader_at(login->rest, take_number(&pointer, 4));
    for (uint64_t id; (id = take_number(&features, 1)) != END_OF_LIST && !features.fault;) {
        take_bytes(&features, take_number(&features, 4));
        out->has_utf8 |= id == FEATURE_UTF8;
        if (id == FEATURE_ENTRA)
            out->refusal = "tarn takes a password, not a Microsoft Entra token";
    }
    if (features.fault) reader_fail(login, "its login has a malformed list of features");
}

static bool read_login(Arena *arena, Channel *channel, LoginRequest *out) {
    Reader login = reader_open(channel);
    Reader head = reader_at(login.rest, AT_VERSION), options = reader_at(login.rest, AT_FLAGS);
    *out = (LoginRequest){.version = (uint32_t)take_number(&head, 4)};
    size_t size = take_number(&head, 4) ?: DEFAULT_PACKET_BYTES;
    out->packet_bytes = MIN(MAX(size, LEAST_PACKET_BYTES), MOST_PACKET_BYTES);
    out->host = login_text(arena, &login, AT_HOST);
    out->user = login_text(arena, &login, AT_USER);
    out->password = login_text(arena, &login, AT_PASSWORD);
    out->program = login_text(arena, &login, AT_PROGRAM);
    out->database = login_text(arena, &login, AT_DATABASE);
    uint64_t flags = take_number(&options, 4);
    if (flags & HAS_EXTENSION) read_features(&login, out);
    if (flags & USES_WINDOWS_LOGIN) out->refusal = "tarn takes a password, not a Windows login";
    if (flags & CHANGES_PASSWORD) out->refusal = "a client cannot change the password";
    if (out->version < TDS_7_3 && out->version != TDS_8)
        out->refusal = "tarn needs TDS 7.3 or later";
    return !login.fault || link_break(&channel->link, login.fault);
}

bool greeting_receive(Arena *arena, Channel *channel, TlsIdentity *identity, bool is_local,
                      LoginRequest *out) {
    enum { MOST_RECORD_BYTES = 16192 };
    channel->most_received = MOST_GREETING_BYTES;
    Encryption agreed;
    TRY(start(arena, channel, identity, is_local, &agreed) && receive(channel, MESSAGE_LOGIN) &&
        read_login(arena, channel, out));
    if (agreed == ENCRYPT_LOGIN) channel->link.tls = NULL;
    if (channel->link.tls) out->packet_bytes = MIN(out->packet_bytes, MOST_RECORD_BYTES);
    return true;
}

static void put_acknowledgement(Builder *out, const LoginRequest *login) {
    enum { TOKEN_LOGIN = 0xAD, TOKEN_FEATURES = 0xAE, SPEAKS_TSQL = 1 };
    size_t start = begin_token(out, TOKEN_LOGIN);
    put_number(out, SPEAKS_TSQL, 1);
    put_number(out, htonl(MIN(login->version, (uint32_t)TDS_7_4)), 4);
    put_name(out, STR("Microsoft SQL Server"));
    builder_add(out, (Str){server_version, sizeof server_version});
    end_token(out, start);
    if (!login->has_utf8) return;
    put_number(out, TOKEN_FEATURES, 1);
    put_number(out, FEATURE_UTF8, 1);
    put_number(out, 1, 4);
    put_number(out, true, 1);
    put_number(out, END_OF_LIST, 1);
}

bool greeting_accept(Reply *reply, const LoginRequest *login, ClientState state) {
    Channel *channel = reply->channel;
    Builder acknowledgement = {.arena = reply->token.arena};
    put_acknowledgement(&acknowledgement, login);
    channel->session_id = (uint16_t)state.id;
    reply->client_has_utf8 = login->has_utf8;
    reply_database(reply, state.database);
    reply_settings(reply, login->packet_bytes);
    reply_tokens(reply, builder_str(&acknowledgement));
    TRY(reply_end(reply));
    channel->packet_bytes = login->packet_bytes;
    channel->most_received = MOST_REQUEST_BYTES;
    channel->link.deadline = 0;
    return true;
}
