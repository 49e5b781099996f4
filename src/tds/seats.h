// The server's connections, each with a thread, and the watch for cancels and hang-ups.
// A client sends nothing while its request runs unless it gives up, so the watch need not read:
// any input cancels the request.
// Invariant: clients that have not logged in cannot keep out one that would.
#pragma once

#include "exec/connection.h"
#include "tds/address.h"

enum { MOST_GREETINGS = 512 };

typedef struct Seats Seats;
typedef struct Seat Seat;

// Runs on the seat's own thread. The socket is closed after it.
typedef void ServeClient(void *context, Seat *seat, int socket, Address from);

// `events` is an epoll descriptor. The numbers in its events that are the seats' are above 2^32.
Seats *seats_open(Arena *arena, int events, size_t most_logins, ServeClient *serve, void *context);
// Takes the socket over.
void seats_add(Seats *seats, int socket, Address from);
void seats_notice(Seats *seats, uint64_t event);
// Cancels all requests, and waits until every client is gone.
void seats_clear(Seats *seats);

// These are for the seat's own thread. The first is false if too many have logged in.
MUST_USE bool seat_log_in(Seat *seat);
bool seat_must_leave(Seat *seat);
// From any thread of its request: cancels `connection` if the client sends anything, or has.
void seat_watch(Seat *seat, Connection *connection, bool has_sent);
// Gives whether it cancelled.
bool seat_unwatch(Seat *seat);
