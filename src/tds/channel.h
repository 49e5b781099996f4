// Messages to and from a client, which travel in packets (MS-TDS 2.2.3).
#pragma once

#include "base/buffer.h"
#include "tds/link.h"

typedef enum {
    MESSAGE_BATCH = 1,
    MESSAGE_CALLS = 3,
    MESSAGE_REPLY = 4,
    MESSAGE_ATTENTION = 6,
    MESSAGE_BULK_ROWS = 7,
    MESSAGE_TRANSACTION = 14,
    MESSAGE_LOGIN = 16,
    MESSAGE_PRELOGIN = 18,
} MessageType;

// The bits of a packet's status.
enum {
    PACKET_LAST = 1,
    PACKET_WITHDRAWS = 2,
    PACKET_RESETS = 8,
    PACKET_RESETS_BUT_TRANSACTION = 16
};

enum { LEAST_PACKET_BYTES = 512, DEFAULT_PACKET_BYTES = 4096, MOST_PACKET_BYTES = 32767 };

typedef struct {
    Link link;
    size_t packet_bytes;  // Of those that are sent.
    uint16_t session_id;

    // The message that is arriving.
    MessageType type;
    uint8_t status;  // The bits of all its packets so far.
    Buffer received;
    size_t most_received;  // What `received` may hold at once.

    // The message that is leaving: whole packets, then the one that is being filled.
    Buffer unsent;
    size_t open_bytes;  // Of that one, with its header; 0 if there is none.
    uint8_t packets_sent;
    MessageType sent_type;
} Channel;

// All that channels have received and not yet dropped must fit in `budget`.
Channel *channel_open(Arena *arena, int socket, int stall_seconds, Budget *budget);

// Waits for the next message, and receives its first packet in place of the last message.
MUST_USE bool channel_begin(Channel *channel);
static inline bool channel_has_all(const Channel *channel) { return channel->status & PACKET_LAST; }
// These add to `received` the message's next packet, or all that are left.
MUST_USE bool channel_receive(Channel *channel);
MUST_USE bool channel_receive_all(Channel *channel);
MUST_USE bool channel_skip_rest(Channel *channel);

// Adds to the message, and waits for the client while much is unsent. A failure breaks the link.
void channel_send(Channel *channel, Str bytes);
void channel_flush(Channel *channel);
MUST_USE bool channel_end(Channel *channel);
