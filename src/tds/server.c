#include "tds/server.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "exec/client.h"
#include "tds/values.h"
#include "tds/visit.h"
#include "tsql/tsql.h"

enum { EVENT_STOP, EVENT_ARRIVAL };

struct Server {
    Service service;
    Seats *seats;
    int listener, events, stopper;
};

static void set_option(int socket, int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
}

// Clients' sockets inherit these. A machine that vanishes is noticed within about two minutes.
static void tune(int socket) {
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, true);
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, true);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, true);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 30);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
}

static bool start_listening(Arena *arena, Server *server, Diag *diag) {
    const ServerOptions *options = &server->service.options;
    struct addrinfo *found, wanted = {.ai_socktype = SOCK_STREAM};
    int error =
        getaddrinfo(options->host, str_format(arena, "%d", options->port).ptr, &wanted, &found);
    if (error)
        return FAIL(diag, E_USAGE, NOWHERE, "cannot listen on %s: %s", options->host,
                    gai_strerror(error));
    int listener = server->listener =
        socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0) tune(listener);
    if (listener < 0 || bind(listener, found->ai_addr, found->ai_addrlen) ||
        listen(listener, SOMAXCONN))
        error = errno;
    freeaddrinfo(found);
    if (!error) return true;
    diag_set(diag, E_INVALID, NOWHERE, "cannot listen on port %d of %s: %s", options->port,
             options->host, strerror(error));
    if (error == EADDRINUSE)
        diag_hint(diag, "Choose another with --port; --port 0 picks a free one.");
    return false;
}

static bool await_input(Server *server, int descriptor, uint64_t event) {
    return !epoll_ctl(server->events, EPOLL_CTL_ADD, descriptor,
                      &(struct epoll_event){EPOLLIN, .data.u64 = event});
}

static void close_descriptors(void *argument) {
    Server *server = argument;
    close(server->listener);
    close(server->events);
    close(server->stopper);
}

bool server_open(Arena *arena, Runtime *runtime, const ServerOptions *options, Server **out,
                 Diag *diag) {
    Server *server = *out = NEW(arena, Server);
    *server = (Server){.service = {runtime, *options, .gate = gate_open(arena, options->accounts),
                                   .requests.limit = MAX(runtime->memory_bytes / 8,
                                                         2 * (size_t)MOST_REQUEST_BYTES)},
                       .listener = -1,
                       .events = epoll_create1(EPOLL_CLOEXEC),
                       .stopper = eventfd(0, EFD_CLOEXEC)};
    arena_defer(arena, close_descriptors, server);
    // A value is copied several times on its way, and so gets a small share.
    tsql_limit_text(MAX(runtime->memory_bytes / 16, (size_t)MOST_REQUEST_BYTES));
    Service *service = &server->service;
    server->seats =
        seats_open(arena, server->events, options->most_connections, visit_serve, service);
    TRY(tls_identity_open(arena, options->certificate_path, options->key_path, &service->identity,
                          diag) &&
        pool_open(arena, runtime, options->connection.lake, options->connection.mounts,
                  &service->pool, diag) &&
        start_listening(arena, server, diag));
    return (await_input(server, server->stopper, EVENT_STOP) &&
            await_input(server, server->listener, EVENT_ARRIVAL)) ||
           FAIL(diag, E_INVALID, NOWHERE, "cannot wait for clients: %s", strerror(errno));
}

Address server_address(const Server *server) {
    struct sockaddr_storage address = {0};
    getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return address_from(&address);
}

static void accept_client(Server *server) {
    enum { PAUSE_US = 50000 };
    struct sockaddr_storage from = {0};
    int socket = accept4(server->listener, (struct sockaddr *)&from, &(socklen_t){sizeof from},
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0) {
        seats_add(server->seats, socket, address_from(&from));
    } else if (errno != EAGAIN && errno != ECONNABORTED) {
        usleep(PAUSE_US);  // Out of descriptors. The client waits in the backlog.
    }
}

void server_run(Server *server) {
    for (struct epoll_event event;;) {
        if (epoll_wait(server->events, &event, 1, -1) < 1) continue;
        if (event.data.u64 == EVENT_STOP) break;
        if (event.data.u64 == EVENT_ARRIVAL) {
            accept_client(server);
        } else {
            seats_notice(server->seats, event.data.u64);
        }
    }
    shutdown(server->listener, SHUT_RDWR);
    seats_clear(server->seats);
}

void server_stop(Server *server) { eventfd_write(server->stopper, 1); }
