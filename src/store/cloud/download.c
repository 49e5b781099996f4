// Reads an object that is pinned by its ETag. The ranges that are expected are joined and cut into
// blocks, and a read of one block has threads fetch the next few. Any other read is one request.
#include <errno.h>
#include <stdlib.h>

#include "store/cloud/cloud.h"

enum {
    BLOCK_BYTES = 2 << 20,
    LEAST_COUNTED_BYTES = BLOCK_BYTES / 2,  // So the limit on memory bounds the threads too.
    MOST_GAP_BYTES = 32 << 10,              // Fetching this much costs less than a request.
    MOST_AHEAD = 16,
};

typedef struct Download Download;

typedef struct {
    Download *download;
    ByteRange range;
    pthread_t thread;
    bool done, ok;  // Under the download's mutex, as are the next two.
    int readers;
    uint64_t bytes_taken;
    Diag failure;
    char bytes[];
} Fetch;

typedef struct {
    ByteRange range;
    uint64_t expected_bytes;
    Fetch *fetch;  // Null unless it is in memory, or on its way.
    bool fetched;  // Ever. Such a one is fetched again only for a read.
} Block;

struct Download {
    InFile file;
    ObjectPlace place;

    // The request that opens it.
    Arena *first_arena;
    ByteRange first_range;
    Str first_bytes;
    Blob object;
    bool opening, opened;  // `opener` is still to be joined; the request succeeded.
    pthread_t opener;
    Diag *open_failure;

    pthread_mutex_t mutex;  // Guards the rest.
    pthread_cond_t arrived;
    Arena *block_arena;
    LIST(Block) blocks;
    size_t oldest;  // No block before it has a fetch.
    ReadCount count;
    // Until someone says what will be read, the reach grows while blocks are read in their order.
    bool is_guess;
    size_t latest, streak;
};

static uint64_t range_end(ByteRange range) { return range.offset + range.size; }
static size_t counted_bytes(ByteRange range) { return MAX(range.size, LEAST_COUNTED_BYTES); }

static bool request_range(Download *d, uint64_t offset, void *out, size_t size, Diag *diag) {
    if (object_read(d->place.container, &d->object, &(Span){offset, size, out}, 1, diag))
        return true;
    if (diag->code == E_CONFLICT || diag->code == E_NOT_FOUND) {
        diag->code = E_STORAGE;
        diag_hint(diag, "An object store keeps no old version to go on with. Run the job again.");
    }
    return false;
}

static void *run_fetch(void *argument) {
    Fetch *fetch = argument;
    Download *d = fetch->download;
    bool ok =
        request_range(d, fetch->range.offset, fetch->bytes, fetch->range.size, &fetch->failure);
    pthread_mutex_lock(&d->mutex);
    fetch->ok = ok;
    fetch->done = true;
    pthread_cond_broadcast(&d->arrived);
    pthread_mutex_unlock(&d->mutex);
    return NULL;
}

// Does nothing where there is no room.
static void start_fetch(Download *d, size_t index) {
    Block *block = &d->blocks.items[index];
    Store *s = d->file.store;
    size_t counted = counted_bytes(block->range);
    bool fits =
        atomic_fetch_add(&s->downloading_bytes, counted) + counted <= transfer_limit_bytes(s);
    Fetch *fetch = fits ? malloc(sizeof *fetch + block->range.size) : NULL;
    if (fetch) *fetch = (Fetch){d, .range = block->range};
    if (fetch && !pthread_create(&fetch->thread, NULL, run_fetch, fetch)) {
        block->fetch = fetch;
        block->fetched = true;
        d->oldest = MIN(d->oldest, index);
    } else {
        free(fetch);
        s->downloading_bytes -= counted;
    }
}

static void drop_fetch(Download *d, Block *block) {
    if (!block->fetch) return;
    pthread_join(block->fetch->thread, NULL);
    free(block->fetch);
    block->fetch = NULL;
    d->file.store->downloading_bytes -= counted_bytes(block->range);
}

// What was expected and then passed over.
static void drop_far_behind(Download *d, size_t index) {
    for (; d->oldest + MOST_AHEAD < index; d->oldest++) {
        Block *block = &d->blocks.items[d->oldest];
        if (block->fetch && (!block->fetch->done || block->fetch->readers)) break;
        drop_fetch(d, block);
    }
}

static void fetch_from(Download *d, size_t index) {
    if (index > d->latest) d->streak = d->blocks.items[index].fetched ? d->streak + 1 : 0;
    d->latest = MAX(d->latest, index);
    size_t reach = d->is_guess ? MIN(2 * d->streak + 1, MOST_AHEAD) : MOST_AHEAD;
    if (d->count == READ_ONCE) drop_far_behind(d, index);
    for (size_t i = index; i <= index + reach && i < d->blocks.count; i++) {
        const Block *block = &d->blocks.items[i];
        if (!block->fetch && (i == index || !block->fetched)) start_fetch(d, i);
    }
}

static void drop_blocks(Download *d) {
    EACH (block, d->blocks) drop_fetch(d, block);
    arena_reset(d->block_arena);
    d->blocks = (__typeof__(d->blocks)){0};
    d->oldest = d->latest = d->streak = 0;
}

static void add_range(Download *d, uint64_t offset, uint64_t end) {
    while (offset < end) {
        Block *last = d->blocks.count ? &d->blocks.items[d->blocks.count - 1] : NULL;
        if (!last || offset > range_end(last->range) + MOST_GAP_BYTES ||
            offset >= last->range.offset + BLOCK_BYTES) {
            last = PUSH(d->block_arena, &d->blocks);
            last->range.offset = offset;
        }
        uint64_t stop = MIN(end, last->range.offset + BLOCK_BYTES);
        last->expected_bytes += stop - offset;
        last->range.size = stop - last->range.offset;
        offset = stop;
    }
}

static int compare_offsets(const void *a, const void *b) {
    uint64_t left = ((const ByteRange *)a)->offset, right = ((const ByteRange *)b)->offset;
    return (left > right) - (left < right);
}

// Leaves out what the first request brought.
static void plan_blocks(Download *d, ByteRanges ranges) {
    drop_blocks(d);
    if (!ranges.count) return;
    ranges.items = arena_copy(d->block_arena, ranges.items, ranges.count * sizeof *ranges.items);
    qsort(ranges.items, ranges.count, sizeof *ranges.items, compare_offsets);
    uint64_t planned = 0;
    EACH (range, ranges) {
        uint64_t offset = MAX(range->offset, planned), end = MIN(range_end(*range), d->file.size);
        add_range(d, offset, MIN(end, d->first_range.offset));
        add_range(d, MAX(offset, range_end(d->first_range)), end);
        planned = MAX(planned, end);
    }
}

void cloud_expect(InFile *file, ByteRanges ranges, ReadCount count) {
    Download *d = (Download *)file;
    plan_blocks(d, ranges);
    d->count = count;
    d->is_guess = false;
    pthread_mutex_lock(&d->mutex);
    fetch_from(d, 0);
    pthread_mutex_unlock(&d->mutex);
}

// The first that ends after `offset`.
static size_t find_block(const Download *d, uint64_t offset) {
    size_t low = 0, high = d->blocks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        range_end(d->blocks.items[middle].range) <= offset ? (low = middle + 1) : (high = middle);
    }
    return low;
}

static bool read_block(Download *d, size_t index, Span span, Diag *diag) {
    Block *block = &d->blocks.items[index];
    pthread_mutex_lock(&d->mutex);
    fetch_from(d, index);
    Fetch *fetch = block->fetch;
    if (fetch) fetch->readers++;
    while (fetch && !fetch->done) pthread_cond_wait(&d->arrived, &d->mutex);
    pthread_mutex_unlock(&d->mutex);
    if (!fetch) return request_range(d, span.offset, span.out, span.size, diag);

    bool ok = fetch->ok;
    if (ok) memcpy(span.out, fetch->bytes + (span.offset - block->range.offset), span.size);
    if (!ok) *diag = fetch->failure;
    pthread_mutex_lock(&d->mutex);
    fetch->bytes_taken += span.size;
    if (!--fetch->readers && d->count == READ_ONCE && fetch->bytes_taken >= block->expected_bytes)
        drop_fetch(d, block);
    pthread_mutex_unlock(&d->mutex);
    return ok;
}

// Reads the start of `span`, and cuts it to what was read.
static bool read_some(Download *d, Span *span, Diag *diag) {
    ByteRange first = d->first_range;
    if (span->offset >= first.offset && span->offset < range_end(first)) {
        span->size = MIN(span->size, range_end(first) - span->offset);
        memcpy(span->out, d->first_bytes.ptr + (span->offset - first.offset), span->size);
        return true;
    }
    if (span->offset < first.offset) span->size = MIN(span->size, first.offset - span->offset);
    size_t index = find_block(d, span->offset);
    if (index < d->blocks.count) {
        ByteRange range = d->blocks.items[index].range;
        bool inside = range.offset <= span->offset;
        span->size = MIN(span->size, (inside ? range_end(range) : range.offset) - span->offset);
        if (inside) return read_block(d, index, *span, diag);
    }
    return request_range(d, span->offset, span->out, span->size, diag);
}

bool cloud_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag) {
    if (offset > file->size || size > file->size - offset)
        return succeeded(ENODATA, "read", file->path, diag);
    for (size_t done = 0; done < size;) {
        Span span = {offset + done, size - done, (char *)out + done};
        TRY(read_some((Download *)file, &span, diag));
        done += span.size;
    }
    return true;
}

static void *send_first_request(void *argument) {
    Download *d = argument;
    Diag diag = {0};
    d->opened =
        object_get_range(d->place.container, d->place.key, d->first_range.offset,
                         d->first_range.size, d->first_arena, &d->object, &d->first_bytes, &diag);
    if (!d->opened) d->open_failure = CLONE(d->first_arena, diag);
    return NULL;
}

static void join_opener(Download *d) {
    if (d->opening) pthread_join(d->opener, NULL);
    d->opening = false;
}

bool cloud_await_open(InFile *file, Diag *diag) {
    Download *d = (Download *)file;
    join_opener(d);
    if (!d->opened) *diag = *d->open_failure;
    TRY(d->opened && (d->object.exists || fail_no_object(file->store, file->path, diag)));
    file->size = d->object.size;
    file->version = version_of(&d->object);
    file->etag = d->object.etag;
    d->first_range.size = d->first_bytes.len;
    d->is_guess = !d->first_range.offset;
    if (d->is_guess) plan_blocks(d, (ByteRanges){&(ByteRange){0, file->size}, 1, 1});
    return true;
}

static void close_download(void *argument) {
    Download *d = argument;
    join_opener(d);
    drop_blocks(d);
    arena_close(d->block_arena);
    arena_close(d->first_arena);
}

bool cloud_open_file(Store *s, Str path, FirstRead first, Arena *arena, InFile **out, Diag *diag) {
    ObjectPlace place;
    TRY(locate_file(s, path, arena, &place, diag));
    Download *d = CLONE(arena, (Download){{&cloud_medium, s, .path = str_copy(arena, path)},
                                          place,
                                          arena_open(NULL),
                                          first.range,
                                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                                          .arrived = PTHREAD_COND_INITIALIZER,
                                          .block_arena = arena_open(NULL)});
    arena_defer(arena, close_download, d);
    *out = &d->file;
    d->opening = first.in_background && !pthread_create(&d->opener, NULL, send_first_request, d);
    if (!d->opening) send_first_request(d);
    return first.in_background || cloud_await_open(*out, diag);
}
