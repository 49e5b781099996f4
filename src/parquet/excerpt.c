// An excerpt is the magic, a byte for each leaf that tells whether its chunk is there, the chunks,
// and a footer. Field numbers follow parquet.thrift in apache/parquet-format.
#include "parquet/excerpt.h"

#include "parquet/footer.h"
#include "parquet/thrift.h"
#include "parquet/thrift_reader.h"
#include "store/ahead.h"

// No Thrift field has the type 15.
#define NO_PAGE STR("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF")
enum { COPY_BYTES = 256 << 10, MOST_UNCOUNTED_BYTES = 100 };

typedef struct {
    Runtime *runtime;
    Store *store;
    Cache *cache;
    InFile *file;
    const Footer *footer;
    char *buffer;
    Diag *diag;
} Maker;

// One that is to be written.
typedef struct {
    const GroupPlace *group;  // Null for no rows.
    Str part, path;
    char *has;        // For each leaf.
    Str earlier;      // The cache's excerpt of the row group,
    const char *had;  // and what that has. Null if there is none.
} Draft;

Choice choice_for(Arena *arena, const Footer *footer) {
    return (Choice){NEW_ARRAY(arena, bool, footer->columns.count),
                    .groups = NEW_ARRAY(arena, bool, footer->groups.count)};
}

// Early versions of parquet-mr left the dictionary's header out of a chunk's size.
static ByteRange chunk_range(const Footer *footer, const GroupPlace *group, size_t leaf) {
    const ChunkPlace *chunk = &group->chunks.items[leaf];
    bool is_last = leaf + 1 == group->chunks.count;
    uint64_t end = chunk->offset + chunk->size;
    uint64_t next = !is_last ? chunk[1].offset
                    : group + 1 < footer->groups.items + footer->groups.count
                        ? group[1].chunks.items[0].offset
                        : footer->offset;
    uint64_t slack =
        MIN((next >= end ? next : MAX(footer->offset, end)) - end, MOST_UNCOUNTED_BYTES);
    return (ByteRange){chunk->offset, chunk->size + slack};
}

static uint64_t room_for(const Maker *m, const GroupPlace *group, const char *has, size_t leaf) {
    return has[leaf] ? chunk_range(m->footer, group, leaf).size : NO_PAGE.len;
}

static uint64_t header_bytes(const Maker *m) { return PARQUET_MAGIC.len + m->footer->leaves.count; }

// All but the chunks. A leaf's places may take more bytes in an excerpt than in its source.
static uint64_t frame_bytes(const Footer *footer, const GroupPlace *group) {
    enum { LEAF_BYTES = 32, OTHER_BYTES = 64 };
    uint64_t bytes = OTHER_BYTES + LEAF_BYTES * footer->leaves.count;
    EACH (other, footer->other_fields) bytes += other->value.len;
    return bytes + (group ? group->encoded.len : 0);
}

uint64_t excerpt_bytes(const Footer *footer, const GroupPlace *group, const bool *columns) {
    uint64_t bytes = frame_bytes(footer, group);
    for (size_t leaf = 0; leaf < footer->leaves.count; leaf++) {
        if (columns[footer->leaves.items[leaf].column])
            bytes += chunk_range(footer, group, leaf).size;
    }
    return cache_disk_bytes(bytes);
}

static uint64_t draft_bytes(const Maker *m, const Draft *draft) {
    uint64_t bytes = frame_bytes(m->footer, draft->group);
    for (size_t leaf = 0; leaf < m->footer->leaves.count; leaf++) {
        if (draft->has[leaf]) bytes += chunk_range(m->footer, draft->group, leaf).size;
    }
    return cache_disk_bytes(bytes);
}

static void copy_field(ThriftReader *from, Thrift *to, int field) {
    int kind = from->kind;
    thrift_encoded(to, field, kind, thrift_read_encoded(from));
}

// ColumnMetaData, without the places of an index page and a Bloom filter.
static void move_metadata(ThriftReader *from, Thrift *to, ChunkPlace chunk) {
    for (int field = 0; thrift_next_field(from, &field);) {
        if (field != 7 && (field < 9 || field > 11) && field != 14 && field != 15) {
            copy_field(from, to, field);
            continue;
        }
        thrift_skip(from);
        if (field == 7) thrift_i64(to, field, (int64_t)chunk.size);
        if (field == 9) thrift_i64(to, field, (int64_t)chunk.data_offset);
        if (field == 11 && chunk.offset < chunk.data_offset)
            thrift_i64(to, field, (int64_t)chunk.offset);
    }
}

// ColumnChunk, without the places of its page index.
static void move_chunk(ThriftReader *from, Thrift *to, ChunkPlace chunk) {
    thrift_begin(to, THRIFT_NO_FIELD);
    for (int field = 0; thrift_next_field(from, &field);) {
        if (field == 3) {
            thrift_begin(to, field);
            move_metadata(from, to, chunk);
            thrift_end(to);
        } else if (field >= 2 && field <= 7) {
            thrift_skip(from);
            if (field == 2) thrift_i64(to, field, 0);
        } else {
            copy_field(from, to, field);
        }
    }
    thrift_end(to);
}

static void move_chunks(const Maker *m, const Draft *draft, ThriftReader *from, Thrift *to) {
    size_t count = thrift_read_list(from);
    from->failed |= count != draft->group->chunks.count;
    thrift_list(to, 1, THRIFT_STRUCT, count);
    uint64_t offset = header_bytes(m);
    for (size_t leaf = 0; leaf < count && !from->failed; leaf++) {
        ChunkPlace chunk = draft->group->chunks.items[leaf];
        bool is_there = draft->has[leaf];
        chunk.data_offset = offset + (is_there ? chunk.data_offset - chunk.offset : 0);
        chunk.offset = offset;
        if (!is_there) chunk.size = NO_PAGE.len;
        move_chunk(from, to, chunk);
        offset += room_for(m, draft->group, draft->has, leaf);
    }
}

// RowGroup, with only the fields that it must have.
static bool move_group(const Maker *m, const Draft *draft, Thrift *to) {
    ThriftReader from = {.rest = draft->group->encoded};
    thrift_begin(to, THRIFT_NO_FIELD);
    for (int field = 0; thrift_next_field(&from, &field);) {
        if (field == 1) {
            move_chunks(m, draft, &from, to);
        } else {
            field <= 3 ? copy_field(&from, to, field) : thrift_skip(&from);
        }
    }
    thrift_end(to);
    return !from.failed;
}

// FileMetaData
static bool encode_footer(const Maker *m, const Draft *draft, Builder *out) {
    Thrift *to = &(Thrift){.out = out};
    thrift_begin(to, THRIFT_NO_FIELD);
    EACH (other, m->footer->other_fields)
        thrift_encoded(to, other->number, other->kind, other->value);
    thrift_i64(to, 3, draft->group ? (int64_t)draft->group->rows : 0);
    thrift_list(to, 4, THRIFT_STRUCT, draft->group != NULL);
    if (draft->group && !move_group(m, draft, to)) return fail_damaged(m->file, m->diag);
    thrift_end(to);
    uint32_t length = (uint32_t)out->len;
    builder_add(out, (Str){(const char *)&length, sizeof length});
    builder_add(out, PARQUET_MAGIC);
    return true;
}

typedef struct {
    OutFile *file;
    uint64_t size;
} Appender;

static bool append(const Maker *m, Appender *to, Str bytes) {
    to->size += bytes.len;
    return out_file_write(to->file, to->size - bytes.len, bytes, m->diag);
}

static bool append_range(const Maker *m, Appender *to, InFile *from, ByteRange range) {
    for (uint64_t done = 0; done < range.size; done += COPY_BYTES) {
        size_t size = MIN(range.size - done, COPY_BYTES);
        TRY(runtime_check(m->runtime, m->diag) &&
            in_file_read(from, range.offset + done, m->buffer, size, m->diag) &&
            append(m, to, (Str){m->buffer, size}));
    }
    return true;
}

static bool append_chunks(const Maker *m, const Draft *draft, Arena *arena, Appender *to) {
    InFile *earlier = NULL;
    TRY(!draft->had || store_open_file(m->store, draft->earlier, arena, &earlier, m->diag));
    uint64_t earlier_offset = header_bytes(m);
    for (size_t leaf = 0; leaf < draft->group->chunks.count; leaf++) {
        ByteRange range = chunk_range(m->footer, draft->group, leaf);
        bool is_here = draft->had && draft->had[leaf];
        if (is_here) range.offset = earlier_offset;
        TRY(draft->has[leaf] ? append_range(m, to, is_here ? earlier : m->file, range)
                             : append(m, to, NO_PAGE));
        if (draft->had) earlier_offset += room_for(m, draft->group, draft->had, leaf);
    }
    return true;
}

static bool write_draft(const Maker *m, const Draft *draft, Arena *arena) {
    Appender to = {0};
    Builder footer = {.arena = arena};
    Arena *room = arena_open(arena);
    TRY(encode_footer(m, draft, &footer) &&
        cache_make_room(m->cache, draft_bytes(m, draft), room, m->diag) &&
        store_new_file(m->store, draft->path, arena, &to.file, m->diag));
    TRY(append(m, &to, PARQUET_MAGIC) &&
        append(m, &to, (Str){draft->has, m->footer->leaves.count}));
    TRY(!draft->group || append_chunks(m, draft, arena, &to));
    TRY(append(m, &to, builder_str(&footer)) && out_file_finish(to.file, m->diag));
    TRY(!draft->had || store_remove(m->store, draft->earlier, m->diag));
    arena_close(room);
    return !draft->group || cache_keep(m->cache, m->file, draft->part, draft->path, m->diag);
}

static bool read_header(const Maker *m, Str path, char *has) {
    Arena *arena = arena_open(NULL);
    InFile *file;
    bool ok = store_open_file(m->store, path, arena, &file, m->diag) &&
              in_file_read(file, PARQUET_MAGIC.len, has, m->footer->leaves.count, m->diag);
    arena_close(arena);
    return ok;
}

typedef struct {
    LIST(Draft) drafts;
    ByteRanges missing;
    uint64_t held_bytes;
} Work;

// Gives the path of the row group's excerpt, and adds to `work` unless the cache's will do.
static bool plan_group(const Maker *m, size_t index, Choice choice, Arena *arena, Work *work,
                       Str *path) {
    const Footer *footer = m->footer;
    Draft draft = {&footer->groups.items[index], str_format(arena, "row group %zu", index),
                   .has = arena_alloc(arena, footer->leaves.count)};
    if (cache_find(m->cache, m->file, draft.part, arena, path)) {
        TRY(read_header(m, draft.earlier = *path, draft.has));
        draft.had = arena_copy(arena, draft.has, footer->leaves.count);
    }
    size_t missing_before = work->missing.count;
    for (size_t leaf = 0; leaf < footer->leaves.count; leaf++) {
        if (draft.has[leaf] || !choice.columns[footer->leaves.items[leaf].column]) continue;
        draft.has[leaf] = true;
        APPEND(arena, &work->missing, chunk_range(footer, draft.group, leaf));
    }
    work->held_bytes += draft_bytes(m, &draft);
    if (draft.had && work->missing.count == missing_before) return true;
    draft.path = *path = cache_new_path(m->cache, m->file, arena);
    APPEND(arena, &work->drafts, draft);
    return true;
}

static bool add_excerpt(const Maker *m, Str path, const GroupPlace *group, Arena *arena,
                        Excerpts *out) {
    Excerpt *excerpt = PUSH(arena, out);
    if (group) *excerpt = (Excerpt){.first_row = group->first_row, .rows = group->rows};
    return store_local_path(m->store, path, arena, &excerpt->name, m->diag);
}

static bool make_all(const Maker *m, Choice choice, Arena *scratch, Arena *arena, Excerpts *out) {
    Work work = {0};
    Str path;
    for (size_t i = 0; i < m->footer->groups.count; i++) {
        const GroupPlace *group = &m->footer->groups.items[i];
        if (!choice.groups[i] || !group->rows) continue;
        TRY(plan_group(m, i, choice, scratch, &work, &path) &&
            add_excerpt(m, path, group, arena, out));
    }
    if (!out->count) {
        path = cache_new_path(m->cache, m->file, scratch);
        APPEND(scratch, &work.drafts,
               (Draft){.path = path, .has = arena_alloc(scratch, m->footer->leaves.count)});
        work.held_bytes = draft_bytes(m, work.drafts.items);
        TRY(add_excerpt(m, path, NULL, arena, out));
    }
    if (choice.must_fit && !cache_reserve(m->cache, work.held_bytes)) {
        out->count = 0;
        return true;
    }
    in_file_expect(m->file, work.missing, READ_ONCE);
    Arena *writing = arena_open(scratch);
    EACH (draft, work.drafts) {
        TRY(write_draft(m, draft, writing));
        arena_reset(writing);
    }
    return true;
}

bool make_excerpts(Runtime *runtime, Store *store, Cache *cache, InFile *file, const Footer *footer,
                   Choice choice, Arena *arena, Excerpts *out, Diag *diag) {
    Arena *scratch = arena_open(NULL);
    Maker m = {runtime, store, cache, file, footer, arena_alloc(scratch, COPY_BYTES), diag};
    *out = (Excerpts){0};
    bool ok = make_all(&m, choice, scratch, arena, out);
    arena_close(scratch);
    return ok;
}
