#include "tds/seats.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

// The parser's limits on nesting assume a main thread's stack.
enum { STACK_BYTES = 8 << 20, GRACE_SECONDS = 2 };

typedef enum { SEAT_FREE, SEAT_GREETING, SEAT_EVICTED, SEAT_LOGGED_IN, SEAT_STATES } SeatState;

struct Seat {
    Seats *seats;
    SeatState state;
    int socket;
    Address from;
    uint64_t arrival;
    uint32_t watches;     // Tells an event of this watch from a late one of the last.
    Connection *watched;  // Or null.
    bool cancelled;
};

struct Seats {
    int events;
    size_t most_logins;
    ServeClient *serve;
    void *context;

    pthread_mutex_t lock;  // Guards the rest, and the seats.
    pthread_cond_t vacated;
    LIST(Seat) all;
    size_t counts[SEAT_STATES];
    uint64_t arrivals;
    atomic_bool clearing;
    // Each thread that leaves joins the one that left before it.
    bool has_leaver;
    pthread_t last_leaver;
};

Seats *seats_open(Arena *arena, int events, size_t most_logins, ServeClient *serve, void *context) {
    size_t count = most_logins + 2 * (size_t)MOST_GREETINGS;
    return CLONE(
        arena,
        (Seats){events, most_logins, serve, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                .vacated = PTHREAD_COND_INITIALIZER,
                .all = {NEW_ARRAY(arena, Seat, count), count, count}, .counts[SEAT_FREE] = count});
}

static void set_state(Seat *seat, SeatState state) {
    seat->seats->counts[seat->state]--;
    seat->seats->counts[seat->state = state]++;
}

static void *sit(void *argument) {
    Seat *seat = argument;
    Seats *seats = seat->seats;
    seats->serve(seats->context, seat, seat->socket, seat->from);
    pthread_mutex_lock(&seats->lock);
    close(seat->socket);
    set_state(seat, SEAT_FREE);
    bool must_join = seats->has_leaver;
    pthread_t before = seats->last_leaver;
    seats->has_leaver = true;
    seats->last_leaver = pthread_self();
    pthread_cond_signal(&seats->vacated);
    pthread_mutex_unlock(&seats->lock);
    if (must_join) pthread_join(before, NULL);
    return NULL;
}

static bool start_thread(Seat *seat) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = !pthread_create(&thread, &attributes, sit, seat);
    pthread_attr_destroy(&attributes);
    return started;
}

// Drops the oldest that has not logged in, of the newcomer's own party if there is one.
static void evict(Seats *seats, Address newcomer) {
    Seat *oldest[2] = {0};
    EACH (seat, seats->all) {
        Seat **slot = &oldest[address_same_party(seat->from, newcomer)];
        if (seat->state == SEAT_GREETING && (!*slot || seat->arrival < (*slot)->arrival))
            *slot = seat;
    }
    Seat *evicted = oldest[true] ?: oldest[false];
    assert(evicted);
    shutdown(evicted->socket, SHUT_RDWR);
    set_state(evicted, SEAT_EVICTED);
}

void seats_add(Seats *seats, int socket, Address from) {
    pthread_mutex_lock(&seats->lock);
    if (seats->counts[SEAT_GREETING] == MOST_GREETINGS) evict(seats, from);
    while (!seats->counts[SEAT_FREE]) pthread_cond_wait(&seats->vacated, &seats->lock);
    Seat *seat = seats->all.items;
    while (seat->state != SEAT_FREE) seat++;
    *seat = (Seat){seats, SEAT_FREE, socket, from, seats->arrivals++, .watches = seat->watches};
    if (start_thread(seat)) {
        set_state(seat, SEAT_GREETING);
    } else {
        close(socket);
    }
    pthread_mutex_unlock(&seats->lock);
}

bool seat_log_in(Seat *seat) {
    Seats *seats = seat->seats;
    pthread_mutex_lock(&seats->lock);
    bool has_room =
        seat->state == SEAT_GREETING && seats->counts[SEAT_LOGGED_IN] < seats->most_logins;
    if (has_room) set_state(seat, SEAT_LOGGED_IN);
    pthread_mutex_unlock(&seats->lock);
    return has_room;
}

bool seat_must_leave(Seat *seat) { return seat->seats->clearing; }

static void cancel(Seat *seat) {
    if (!seat->watched) return;
    seat->cancelled = true;
    connection_cancel(seat->watched);
}

void seat_watch(Seat *seat, Connection *connection, bool has_sent) {
    Seats *seats = seat->seats;
    pthread_mutex_lock(&seats->lock);
    seat->watched = connection;
    seat->watches = seat->watches + 1 ?: 1;
    struct epoll_event event = {EPOLLIN | EPOLLONESHOT, .data.u64 = (uint64_t)seat->watches << 32 |
                                                                    (seat - seats->all.items)};
    epoll_ctl(seats->events, EPOLL_CTL_ADD, seat->socket, &event);
    if (has_sent || seats->clearing) cancel(seat);
    pthread_mutex_unlock(&seats->lock);
}

bool seat_unwatch(Seat *seat) {
    Seats *seats = seat->seats;
    pthread_mutex_lock(&seats->lock);
    if (seat->watched) epoll_ctl(seats->events, EPOLL_CTL_DEL, seat->socket, NULL);
    bool cancelled = seat->cancelled;
    seat->watched = NULL;
    seat->cancelled = false;
    pthread_mutex_unlock(&seats->lock);
    return cancelled;
}

void seats_notice(Seats *seats, uint64_t event) {
    Seat *seat = &seats->all.items[(uint32_t)event];
    pthread_mutex_lock(&seats->lock);
    if (seat->watches == event >> 32) cancel(seat);
    pthread_mutex_unlock(&seats->lock);
}

static void shut_all(Seats *seats, int direction) {
    EACH (seat, seats->all) {
        if (seat->state == SEAT_FREE) continue;
        cancel(seat);
        shutdown(seat->socket, direction);
    }
}

static bool is_empty(const Seats *seats) { return seats->counts[SEAT_FREE] == seats->all.count; }

// Sockets stay open for writing a while, so that a commit that was under way is acknowledged.
void seats_clear(Seats *seats) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += GRACE_SECONDS;
    pthread_mutex_lock(&seats->lock);
    seats->clearing = true;
    shut_all(seats, SHUT_RD);
    while (!is_empty(seats) &&
           !pthread_cond_clockwait(&seats->vacated, &seats->lock, CLOCK_MONOTONIC, &end))
        continue;
    shut_all(seats, SHUT_RDWR);
    while (!is_empty(seats)) pthread_cond_wait(&seats->vacated, &seats->lock);
    pthread_mutex_unlock(&seats->lock);
    if (seats->has_leaver) pthread_join(seats->last_leaver, NULL);
}
