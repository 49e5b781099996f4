#include "cluster/link.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cluster/cluster.h"

enum { POLL_MS = 50, STOPPING_MS = 10000, BLOCK_BYTES = 1 << 16 };

static bool connect_in(int socket, int folder, const char *name) {
    // A socket's address is short, and a folder's path may be long.
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    struct ucred peer;
    TRY(!connect(socket, (struct sockaddr *)&address, sizeof address) &&
        !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}));
    errno = EPERM;
    return peer.uid == geteuid();
}

int connect_privately(const char *path) {
    char parent[PATH_MAX];
    const char *name = basename(path);
    snprintf(parent, sizeof parent, "%.*s.", (int)(name - path), path);
    int folder = open(parent, O_PATH | O_CLOEXEC);
    if (folder < 0) return -1;
    int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = made >= 0 && connect_in(made, folder, name);
    int error = errno;
    close(folder);
    if (!ok && made >= 0) close(made);
    errno = error;
    return ok ? made : -1;
}

static void close_link(void *argument) {
    Link *link = argument;
    char ignored[BLOCK_BYTES];
    shutdown(link->socket, SHUT_WR);
    while (poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, STOPPING_MS) > 0) {
        if (read(link->socket, ignored, sizeof ignored) <= 0) break;
    }
    close(link->socket);
}

Link *link_open(Arena *arena, Runtime *runtime, int socket, Diag *diag) {
    Link *link = CLONE(
        arena,
        (Link){.socket = socket, .runtime = runtime, .diag = diag, .unsent = {.arena = arena}});
    buffer_open(&link->received, arena, &runtime->budget);
    arena_defer(arena, close_link, link);
    return link;
}

static bool await(Link *link, short event) {
    while (!link->failed) {
        link->failed = !runtime_check(link->runtime, link->diag);
        if (poll(&(struct pollfd){link->socket, event, 0}, 1, link->failed ? 0 : POLL_MS) > 0)
            break;
    }
    return !link->failed;
}

// Gives the bytes that a call moved.
static size_t moved(Link *link, ssize_t result) {
    if (result > 0) return (size_t)result;
    if (!result || (errno != EAGAIN && errno != EINTR)) {
        diag_set(link->diag, E_INTERNAL, NOWHERE, "the Spark driver has stopped");
        link->failed = true;
    }
    return 0;
}

static void send_all(Link *link, Str bytes) {
    while (bytes.len && await(link, POLLOUT)) {
        ssize_t sent = send(link->socket, bytes.ptr, bytes.len, MSG_DONTWAIT | MSG_NOSIGNAL);
        bytes = str_slice(bytes, moved(link, sent), bytes.len);
    }
}

static void flush(Link *link) {
    send_all(link, builder_str(&link->unsent));
    link->unsent.len = 0;
}

void link_put_number(Link *link, int64_t number) {
    builder_add(&link->unsent, (Str){(const char *)&number, sizeof number});
}

void link_put_bytes(Link *link, Str bytes) {
    link_put_number(link, (int64_t)bytes.len);
    if (link->unsent.len + bytes.len < BLOCK_BYTES) {
        builder_add(&link->unsent, bytes);
    } else {
        flush(link);
        send_all(link, bytes);
    }
}

// Reads no further than it must, so that each item starts the buffer and is aligned.
static Str take(Link *link, size_t size) {
    flush(link);
    char *place = buffer_reuse(&link->received, size);
    for (size_t got = 0; got < size && await(link, POLLIN);)
        got += moved(link, recv(link->socket, place + got, size - got, MSG_DONTWAIT));
    return link->failed ? STR("") : (Str){place, size};
}

int64_t link_get_number(Link *link) {
    Str bytes = take(link, sizeof(int64_t));
    return bytes.len ? (int64_t)load_64(bytes.ptr) : 0;
}

Str link_get_bytes(Link *link) {
    uint64_t size = (uint64_t)link_get_number(link);
    if (size > MOST_PARCEL_BYTES) moved(link, 0);
    return take(link, link->failed ? 0 : size);
}
