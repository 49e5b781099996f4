#include "tds/channel.h"

#include <arpa/inet.h>

typedef struct {
    uint8_t type, status;
    uint16_t size, session_id;  // Big-endian. The size counts the header.
    uint8_t number, unused;
} Header;

enum { SEND_BYTES = 128 << 10, MOST_IDLE_BYTES = 64 << 10 };

Channel *channel_open(Arena *arena, int socket, int stall_seconds, Budget *budget) {
    Channel *channel = NEW(arena, Channel);
    channel->link.socket = socket;
    channel->link.stall_seconds = stall_seconds;
    channel->packet_bytes = DEFAULT_PACKET_BYTES;
    channel->sent_type = MESSAGE_REPLY;
    buffer_open(&channel->received, arena, budget);
    buffer_open(&channel->unsent, arena, NEW(arena, Budget));
    return channel;
}

// A small message is always taken, so that large ones cannot starve other clients.
static bool has_room(const Channel *channel, size_t size) {
    const Budget *budget = channel->received.budget;
    return size <= channel->most_received &&
           (size <= MOST_IDLE_BYTES || atomic_load(&budget->used) <= budget->limit);
}

static bool receive_packet(Channel *channel, bool is_first) {
    Link *link = &channel->link;
    Header header;
    TRY(link_read(link, &header, sizeof header));
    size_t size = ntohs(header.size);
    if (size < sizeof header || size > MOST_PACKET_BYTES)
        return link_break(link, "a packet has an impossible size");
    size -= sizeof header;
    if (!size && !(header.status & PACKET_LAST)) return link_break(link, "a packet is empty");
    if (!is_first && header.type != channel->type)
        return link_break(link, "a message changes its type");
    if (!has_room(channel, channel->received.len + size))
        return link_break(link, "a message is too large");
    channel->type = header.type;
    channel->status = header.status | (is_first ? 0 : channel->status);
    return link_read(link, buffer_extend(&channel->received, size), size);
}

bool channel_begin(Channel *channel) {
    if (channel->received.capacity > MOST_IDLE_BYTES) buffer_release(&channel->received);
    channel->received.len = 0;
    return link_await(&channel->link) && receive_packet(channel, true);
}

bool channel_receive(Channel *channel) { return receive_packet(channel, false); }

bool channel_receive_all(Channel *channel) {
    while (!channel_has_all(channel)) TRY(channel_receive(channel));
    return true;
}

bool channel_skip_rest(Channel *channel) {
    while (!channel_has_all(channel)) {
        channel->received.len = 0;
        TRY(channel_receive(channel));
    }
    return true;
}

static void open_packet(Channel *channel) {
    if (channel->open_bytes) return;
    buffer_extend(&channel->unsent, sizeof(Header));
    channel->open_bytes = sizeof(Header);
}

static void close_packet(Channel *channel, uint8_t status) {
    Header header = {.type = channel->sent_type,
                     .status = status,
                     .size = htons((uint16_t)channel->open_bytes),
                     .session_id = htons(channel->session_id),
                     .number = ++channel->packets_sent};
    memcpy(channel->unsent.ptr + channel->unsent.len - channel->open_bytes, &header, sizeof header);
    channel->open_bytes = 0;
}

static bool write_packets(Channel *channel) {
    Str packets = buffer_str(&channel->unsent);
    channel->unsent.len = 0;
    return link_write(&channel->link, packets, channel->packet_bytes);
}

// A full packet stays open until more follows, so that the last is never empty.
void channel_send(Channel *channel, Str bytes) {
    while (bytes.len) {
        if (channel->open_bytes == channel->packet_bytes) {
            close_packet(channel, 0);
            if (channel->unsent.len >= SEND_BYTES && !write_packets(channel)) return;
        }
        open_packet(channel);
        size_t part = MIN(bytes.len, channel->packet_bytes - channel->open_bytes);
        buffer_add(&channel->unsent, str_slice(bytes, 0, part));
        channel->open_bytes += part;
        bytes = str_slice(bytes, part, bytes.len);
    }
}

void channel_flush(Channel *channel) {
    if (channel->open_bytes) close_packet(channel, 0);
    write_packets(channel);
}

bool channel_end(Channel *channel) {
    open_packet(channel);
    close_packet(channel, PACKET_LAST);
    channel->packets_sent = 0;
    bool ok = write_packets(channel);
    if (channel->unsent.capacity > MOST_IDLE_BYTES) buffer_release(&channel->unsent);
    return ok;
}
