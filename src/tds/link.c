#include "tds/link.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/runtime.h"

enum { FOREVER = -1 };

bool link_break(Link *link, const char *fault) {
    if (!link->broken) link->fault = fault;
    link->broken = true;
    return false;
}

static bool wait_for(Link *link, short event, int limit_ms) {
    if (link->deadline) {
        int left_ms = (int)MAX((link->deadline - clock_seconds()) * 1000, 0);
        limit_ms = limit_ms == FOREVER ? left_ms : MIN(limit_ms, left_ms);
    }
    return poll(&(struct pollfd){link->socket, event, 0}, 1, limit_ms) != 0 ||
           link_break(link, "it stalled");
}

static bool should_retry(Link *link, ssize_t result) {
    return (result < 0 && (errno == EAGAIN || errno == EINTR)) || link_break(link, NULL);
}

static bool send_all(Link *link, Str bytes) {
    while (bytes.len) {
        ssize_t sent = send(link->socket, bytes.ptr, bytes.len, MSG_NOSIGNAL);
        if (sent > 0) {
            bytes = str_slice(bytes, (size_t)sent, bytes.len);
        } else {
            TRY(should_retry(link, sent) && wait_for(link, POLLOUT, link->stall_seconds * 1000));
        }
    }
    return true;
}

static bool send_encrypted(Link *link) {
    char bytes[2 * LINK_BUFFER_BYTES];
    for (size_t size; (size = tls_drain(link->tls, bytes, sizeof bytes));)
        TRY(send_all(link, (Str){bytes, size}));
    return true;
}

static bool receive(Link *link, int limit_ms) {
    ssize_t size;
    while ((size = recv(link->socket, link->input, sizeof link->input, 0)) <= 0)
        TRY(should_retry(link, size) && wait_for(link, POLLIN, limit_ms));
    link->unread = (Str){link->input, (size_t)size};
    return true;
}

static bool feed_unread(Link *link) {
    Str bytes = link->unread;
    link->unread.len = 0;
    return tls_feed(link->tls, bytes) || link_break(link, NULL);
}

static bool refill(Link *link, int limit_ms) {
    if (!link->tls) return receive(link, limit_ms);
    ssize_t size;
    while (!(size = tls_decrypt(link->tls, link->input, sizeof link->input))) {
        if (tls_has_input(link->tls)) limit_ms = link->stall_seconds * 1000;
        TRY(send_encrypted(link) && receive(link, limit_ms) && feed_unread(link));
    }
    if (size < 0) return link_break(link, NULL);
    link->unread = (Str){link->input, (size_t)size};
    return true;
}

bool link_await(Link *link) { return !link->broken && (link->unread.len || refill(link, FOREVER)); }

bool link_read(Link *link, void *out, size_t size) {
    TRY(!link->broken);
    while (size) {
        TRY(link->unread.len || refill(link, link->stall_seconds * 1000));
        size_t part = MIN(size, link->unread.len);
        out = mempcpy(out, link->unread.ptr, part);
        link->unread = str_slice(link->unread, part, link->unread.len);
        size -= part;
    }
    return true;
}

bool link_write(Link *link, Str bytes, size_t piece_size) {
    TRY(!link->broken);
    if (!link->tls) return send_all(link, bytes);
    for (size_t start = 0; start < bytes.len; start += piece_size) {
        Str piece = str_slice(bytes, start, MIN(start + piece_size, bytes.len));
        TRY(tls_encrypt(link->tls, piece) || link_break(link, NULL));
    }
    return send_encrypted(link);
}

bool link_has_input(const Link *link) {
    return link->unread.len || (link->tls && tls_has_input(link->tls));
}

bool link_pause(Link *link, int milliseconds) {
    return !poll(&(struct pollfd){.fd = link->socket}, 1, milliseconds) || link_break(link, NULL);
}

bool link_encrypt(Link *link, Tls *tls) {
    link->tls = tls;
    return feed_unread(link);
}
