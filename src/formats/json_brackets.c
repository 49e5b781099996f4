#include "formats/json_brackets.h"

#include "text/find.h"
#include "text/mark.h"

enum { TILE_BLOCKS = 64 };  // Several passes over a tile stay in the first cache.

// The bytes that follow an escaping backslash. `carry` is that bit for the next block.
static inline uint64_t escaped_bytes(uint64_t backslashes, uint64_t *carry) {
    uint64_t escaped = *carry;
    *carry = 0;
    for (backslashes &= ~escaped; backslashes; backslashes &= ~escaped) {
        uint64_t first = backslashes & -backslashes;
        backslashes ^= first;
        escaped |= first << 1;
        *carry = first >> 63;
    }
    return escaped;
}

bool json_mark_brackets(Str text, Cpu cpu, uint64_t *masks) {
    FindKernel *find = find_select(cpu);
    MarkKernel *mark = mark_select(cpu);
    uint64_t quotes[TILE_BLOCKS], backslashes[TILE_BLOCKS], oddities[TILE_BLOCKS];
    uint64_t inside = 0, carry = 0, odd = 0;
    size_t blocks = (text.len + BLOCK_BYTES - 1) / BLOCK_BYTES;
    for (size_t first = 0; first < blocks; first += TILE_BLOCKS) {
        const char *tile = text.ptr + first * BLOCK_BYTES;
        size_t count = MIN(blocks - first, TILE_BLOCKS);
        find(tile, count, STR("\""), quotes);
        find(tile, count, STR("\\"), backslashes);
        mark(tile, count, "'////", oddities);
        mark(tile, count, "{}[]]", masks + first);
        for (size_t b = 0; b < count; b++) {
            uint64_t parity = running_parity(quotes[b] & ~escaped_bytes(backslashes[b], &carry));
            inside = parity ^ -(inside >> 63);
            masks[first + b] &= ~inside;
            odd |= oddities[b] & ~inside;
        }
    }
    return !odd;
}

size_t json_container_end(Str text, const uint64_t *masks, size_t start) {
    int depth = 0;
    uint64_t skipped = bits_below(start % BLOCK_BYTES);
    for (size_t b = start / BLOCK_BYTES; b * BLOCK_BYTES < text.len; b++, skipped = 0) {
        for (uint64_t bits = masks[b] & ~skipped; bits; bits &= bits - 1) {
            size_t at = b * BLOCK_BYTES + (size_t)__builtin_ctzll(bits);
            depth += (text.ptr[at] & 2) - 1;  // Only [ and { have this bit.
            if (!depth) return at + 1;
        }
    }
    return 0;
}
