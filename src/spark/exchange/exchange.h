// exchange: carries rows from the vertices of one wave to those of another, as parcels of blocks.
// Invariants:
//   1. Equal keys go to one part, whichever vertex sends them.
//   2. Neither end's memory grows with the rows: a sender holds a few parcels, and a receiver
//      reads them where they lie in a file.
#pragma once

#include "base/stream.h"
#include "catalog/layout.h"
#include "store/store.h"

enum { MOST_VERTICES = 10000 };

typedef enum {
    SEND_GATHER,
    SEND_BROADCAST,
    SEND_FORWARD,     // To the part with the sender's own number.
    SEND_IN_TURN,     // Batch by batch.
    SEND_BY_HASH,     // The hash of a table's buckets, modulo the parts.
    SEND_BY_BUCKETS,  // To the part that has the key's bucket of `layout`.
    SEND_BY_NUMBER,   // The one key, a 64-bit integer, modulo the parts.
} SendKind;

// How the senders of one exchange share their rows out.
typedef struct {
    SendKind kind;
    int parts;
    size_t width, key_count;  // A batch has the columns to send, and then the keys.
    const Layout *layout;
    bool in_order;  // Each sender's rows arrive in their order, and one sender's after another's.
} Dealing;

// A parcel starts with this.
typedef struct {
    int64_t split;
    int32_t sender, part;
    uint64_t rows;
} Label;

static inline Label parcel_label(Str parcel) {
    Label label;
    memcpy(&label, parcel.ptr, sizeof label);
    return label;
}

// Takes parcels, from several threads at once.
typedef struct Post Post;
struct Post {
    bool (*take)(Post *post, Str parcel, Diag *diag);
};

// sender.c: the sink counts its rows and bytes.
Sink *sender_open(Arena *arena, Runtime *runtime, Dealing dealing, int sender, Post *post);

// receiver.c: the columns are nullable. Each parcel is followed by 16 bytes that may be read.
Source *receiver_open(Arena *arena, Columns columns, Strs parcels, bool in_order);

// depot.c: keeps the parcels that the coordinator sends, receives or passes on.
Post *depot_open(Arena *arena, Store *store);
// After the last has come. They last as long as the depot.
MUST_USE bool depot_parcels(Post *depot, Strs *out, Diag *diag);
