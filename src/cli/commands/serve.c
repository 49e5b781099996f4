// `tarn serve`
#include <stdlib.h>

#include "cli/command.h"
#include "cli/messages.h"
#include "cli/signals.h"
#include "convert/unicode.h"
#include "tds/server.h"

enum { DEFAULT_PORT = 1433, DEFAULT_CONNECTIONS = 1024, MOST_CONNECTIONS = 30000 };
enum { DEFAULT_STALL_SECONDS = 600, MOST_STALL_SECONDS = 86400, MOST_PASSWORD_UNITS = 128 };

// A variable that is not set, or empty, gives no account.
static bool add_account(Arena *arena, Account account, const char *variable, Accounts *accounts,
                        Diag *diag) {
    Str password = account.password = str_from(getenv(variable) ?: "");
    if (!password.len) return true;
    if (utf8_prefix(password, (Cpu){0}) < password.len ||
        utf16_length(password) > MOST_PASSWORD_UNITS)
        return FAIL(diag, E_USAGE, NOWHERE, "%s must be UTF-8 of at most %d characters", variable,
                    MOST_PASSWORD_UNITS);
    EACH (other, *accounts) {
        if (str_equal_fold(other->name, account.name) || str_equal(other->password, password))
            return FAIL(diag, E_USAGE, NOWHERE,
                        "the read-only login needs a name and a password of its own");
    }
    APPEND(arena, accounts, account);
    return true;
}

static bool read_accounts(Arena *arena, const Options *options, Accounts *out, Diag *diag) {
    const char *owner = given_text(options, "user"),
               *reader = given_text(options, "read-only-user");
    TRY(add_account(arena, (Account){.name = str_from(owner ?: "sa")}, "TARN_PASSWORD", out, diag));
    size_t owners = out->count;
    TRY(add_account(arena, (Account){str_from(reader ?: "reader"), .read_only = true},
                    "TARN_READ_ONLY_PASSWORD", out, diag));
    if (reader && out->count == owners)
        return FAIL(diag, E_USAGE, NOWHERE,
                    "--read-only-user needs a password in TARN_READ_ONLY_PASSWORD");
    if (owners || (out->count && !owner)) return true;
    diag_set(diag, E_USAGE, NOWHERE, "cannot serve without a password");
    diag_hint(diag, "Put one in the environment variable TARN_PASSWORD.");
    return false;
}

static bool read_options(Arena *arena, const Options *options, ServerOptions *out, Diag *diag) {
    int64_t port = DEFAULT_PORT, connections = DEFAULT_CONNECTIONS, stall = DEFAULT_STALL_SECONDS;
    TRY(given_integer(options, "port", 0, UINT16_MAX, &port, diag) &&
        given_integer(options, "max-connections", 1, MOST_CONNECTIONS, &connections, diag) &&
        given_integer(options, "stall-seconds", 1, MOST_STALL_SECONDS, &stall, diag));
    *out = (ServerOptions){.host = given_text(options, "host") ?: "127.0.0.1",
                           .port = (int)port,
                           .certificate_path = given_text(options, "cert"),
                           .key_path = given_text(options, "key"),
                           .most_connections = (size_t)connections,
                           .stall_seconds = (int)stall,
                           .allowed_sources = given_list(arena, options, "allow-source"),
                           .connection = options->connection};
    if (!out->certificate_path != !out->key_path)
        return FAIL(diag, E_USAGE, NOWHERE, "--cert and --key go together");
    return read_accounts(arena, options, &out->accounts, diag);
}

typedef struct {
    _Atomic(Server *) server;  // Null until it listens, and once it is told to stop.
} Stopper;

static bool stop(void *stopper, int signal) {
    (void)signal;
    Server *server = atomic_exchange(&((Stopper *)stopper)->server, NULL);
    if (server) server_stop(server);
    return server;
}

// The signals are taken first, as the engine's threads must not get them. Their thread ends before
// the server closes, as it may still be in `server_stop`.
static bool serve(Program *program, Diag *diag) {
    Arena *arena = program->arena, *serving = arena_open_deferred(arena);
    ServerOptions options;
    Stopper *stopper = NEW(arena, Stopper);
    Server *server;
    TRY(read_options(arena, &program->options, &options, diag) &&
        signals_listen(arena, stop, stopper, diag) &&
        server_open(serving, &program->runtime, &options, &server, diag));
    stopper->server = server;
    bool ok = print_output(
        str_format(arena, "listening on %s\n", address_show(server_address(server)).text), diag);
    if (ok) server_run(server);
    stopper->server = NULL;
    return ok;
}

static const CommandOption serve_options[] = {
    {"port", "N", "Default: 1433. With 0, any that is free."},
    {"host", "ADDRESS", "Where to listen. Default: 127.0.0.1. Other machines must use TLS."},
    {"user", "NAME", "The login whose password is $TARN_PASSWORD. Default: sa."},
    {"read-only-user", "NAME", "The one for $TARN_READ_ONLY_PASSWORD. Default: reader."},
    {"cert", "FILE", "The TLS certificate chain, as PEM. Default: a self-signed one."},
    {"key", "FILE", "Its private key, as PEM."},
    {"allow-source", "LOCATION", "Let clients reach this other database. May be repeated."},
    {"max-connections", "N", "Default: 1024."},
    {"stall-seconds", "N", "Drop a client that stops in mid-message this long. Default: 600."},
    {0},
};

const Command serve_command = {
    .name = "serve",
    .summary = "Serve the lake to SQL Server's drivers and tools.",
    .details =
        "Speaks TDS, as a Synapse dedicated SQL pool does. The password comes from the environment "
        "variable TARN_PASSWORD. It prints its address when it is ready, and stops cleanly on "
        "Ctrl-C or SIGTERM.",
    .examples =
        "tarn serve --lake warehouse\ntarn serve --host 0.0.0.0 --cert chain.pem --key key.pem\n",
    .shared = "lake mount database now threads memory",
    .options = serve_options,
    .run = serve,
};
