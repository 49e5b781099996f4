#include "delta/deletion_vector.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <roaring/roaring.h>

#include "base/runtime.h"
#include "delta/paths.h"
#include "delta/portable_bitmap.h"
#include "store/path.h"

// A vector file is its version, then for each vector a size, the bytes and their CRC-32, with the
// numbers big-endian. The bytes are a magic number and a count of bitmaps, then for each bitmap the
// high half of its rows and Roaring's portable form, all little-endian.
enum { FILE_VERSION = 1, PORTABLE_MAGIC = 1681511377, WORD_BYTES = 4, HEADER_BYTES = 12 };
enum { UUID_BYTES = 16, Z85_BASE = 85, Z85_GROUP = 5, UUID_DIGITS = 20 };

static const char z85_digits[Z85_BASE + 1] =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

static void add_word(Builder *out, uint32_t word) {
    builder_add(out, (Str){(const char *)&word, sizeof word});
}

static Str z85_encode(Arena *arena, Str bytes) {
    Builder text = {.arena = arena};
    for (size_t i = 0; i < bytes.len; i += WORD_BYTES) {
        uint32_t word = 0;
        char group[Z85_GROUP];
        memcpy(&word, bytes.ptr + i, MIN(WORD_BYTES, bytes.len - i));
        word = be32toh(word);
        for (int d = Z85_GROUP; d--; word /= Z85_BASE) group[d] = z85_digits[word % Z85_BASE];
        builder_add(&text, (Str){group, Z85_GROUP});
    }
    return builder_str(&text);
}

static bool z85_decode(Arena *arena, Str text, size_t size, Str *out) {
    Builder bytes = {.arena = arena};
    uint32_t word = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(z85_digits, text.ptr[i], Z85_BASE);
        TRY(digit);
        word = word * Z85_BASE + (uint32_t)(digit - z85_digits);
        if ((i + 1) % Z85_GROUP) continue;
        add_word(&bytes, htobe32(word));
        word = 0;
    }
    *out = (Str){bytes.ptr, size};
    return size <= bytes.len;
}

static uint32_t checksum(Str bytes) {
    return crc32_gzip_refl(0, (const unsigned char *)bytes.ptr, bytes.len);
}

static Str vector_file_name(Arena *arena, Str uuid) {
    Builder name = {.arena = arena};
    builder_add(&name, STR("deletion_vector_"));
    for (size_t i = 0; i < uuid.len; i++) {
        bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
        builder_format(&name, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.ptr[i]);
    }
    builder_add(&name, STR(".bin"));
    return builder_str(&name);
}

json_t *delta_vector_of(const json_t *action) {
    json_t *vector = json_object_get(action, "deletionVector");
    return json_get_str(vector, "storageType").len ? vector : NULL;
}

static size_t stored_size(const json_t *vector) {
    return (size_t)json_get_integer(vector, "sizeInBytes");
}

static bool decode_inline(Arena *arena, const json_t *vector, Str *out) {
    return z85_decode(arena, json_get_str(vector, "pathOrInlineDv"), stored_size(vector), out);
}

typedef struct {
    Store *store;
    Str table_folder;
    const DataFile *file;
    const json_t *vector;
    Arena *arena;
    Diag *diag;
} Reading;

static MUST_USE bool damaged(Reading *r) {
    return FAIL(r->diag, E_CORRUPT, NOWHERE, "the deletion vector of %.*s/%.*s is damaged",
                STR_ARG(r->table_folder), STR_ARG(r->file->path));
}

// The text is any folder prefix, then the file's UUID.
static bool relative_vector_uri(Arena *arena, Str text, Str *out) {
    Str uuid;
    TRY(text.len >= UUID_DIGITS);
    Str prefix = str_slice(text, 0, text.len - UUID_DIGITS);
    TRY(z85_decode(arena, str_slice(text, prefix.len, text.len), UUID_BYTES, &uuid));
    Str name = vector_file_name(arena, uuid);
    *out = str_format(arena, "./%.*s/%.*s", STR_ARG(prefix), STR_ARG(name));
    *out = percent_encode(arena, *out, "./");
    return true;
}

bool delta_vector_path(Store *store, Str table_folder, const json_t *action, Arena *arena, Str *out,
                       Diag *diag) {
    const json_t *vector = delta_vector_of(action);
    Str storage = json_get_str(vector, "storageType"), uri = json_get_str(vector, "pathOrInlineDv");
    *out = STR("");
    if (!vector || str_is(storage, "i")) return true;
    if (str_is(storage, "p") || (str_is(storage, "u") && relative_vector_uri(arena, uri, &uri)))
        return delta_resolve_uri(store, table_folder, uri, arena, out, diag);
    return FAIL(diag, E_CORRUPT, NOWHERE, "a deletion vector in the log of %.*s is damaged",
                STR_ARG(table_folder));
}

static MUST_USE bool read_from_file(Reading *r, Str path, Str *out) {
    InFile *file;
    TRY(store_open_file(r->store, path, r->arena, &file, r->diag));
    uint64_t offset = MAX(json_get_integer(r->vector, "offset"), 1), size = stored_size(r->vector);
    uint64_t framed = WORD_BYTES + size + WORD_BYTES;
    if (size > in_file_size(file) || offset + framed > in_file_size(file)) return damaged(r);
    char *bytes = arena_alloc(r->arena, framed);
    TRY(in_file_read(file, offset, bytes, framed, r->diag));
    *out = (Str){bytes + WORD_BYTES, size};
    return (be32toh(load_32(bytes)) == size &&
            be32toh(load_32(out->ptr + size)) == checksum(*out)) ||
           damaged(r);
}

static MUST_USE bool read_bytes(Reading *r, Str *out) {
    Str path;
    TRY(delta_vector_path(r->store, r->table_folder, r->file->add, r->arena, &path, r->diag));
    if (path.len) return read_from_file(r, path, out);
    return decode_inline(r->arena, r->vector, out) || damaged(r);
}

static MUST_USE bool read_bitmap(Reading *r, roaring_bitmap_t **out) {
    Str bytes = {0};
    TRY(read_bytes(r, &bytes));
    if (bytes.len < HEADER_BYTES || load_32(bytes.ptr) != PORTABLE_MAGIC) return damaged(r);
    uint64_t bitmaps = load_64(bytes.ptr + WORD_BYTES);
    size_t start = HEADER_BYTES + WORD_BYTES;
    if (bitmaps && bytes.len < start) return damaged(r);
    if (bitmaps > 1 || (bitmaps && load_32(bytes.ptr + HEADER_BYTES))) {
        return FAIL(r->diag, E_LIMIT, NOWHERE,
                    "cannot read %.*s/%.*s: its deletion vector names rows past %u",
                    STR_ARG(r->table_folder), STR_ARG(r->file->path), UINT32_MAX);
    }
    *out = bitmaps ? portable_bitmap_read(str_slice(bytes, start, bytes.len))
                   : roaring_bitmap_create();
    return *out || damaged(r);
}

static void free_bitmap(void *bitmap) { roaring_bitmap_free(bitmap); }

static bool fits_file(const roaring_bitmap_t *bitmap, const DataFile *file) {
    int64_t count = (int64_t)roaring_bitmap_get_cardinality(bitmap);
    return count == file->deleted_rows &&
           (!count || file->rows < 0 || roaring_bitmap_maximum(bitmap) < file->rows);
}

bool delta_read_vector(Store *store, Str table_folder, const DataFile *file, Arena *arena,
                       roaring_bitmap_t **out, Diag *diag) {
    Reading r = {store, table_folder, file, delta_vector_of(file->add), arena_open(arena), diag};
    *out = r.vector ? NULL : roaring_bitmap_create();
    bool ok = *out || read_bitmap(&r, out);
    arena_close(r.arena);
    TRY(ok);
    arena_defer(arena, free_bitmap, *out);
    return fits_file(*out, file) || damaged(&r);
}

json_t *delta_inline_vector(Arena *arena, const roaring_bitmap_t *rows) {
    roaring_bitmap_t *packed = roaring_bitmap_copy(rows);
    roaring_bitmap_run_optimize(packed);
    Builder bytes = {.arena = arena};
    const uint32_t header[] = {PORTABLE_MAGIC, 1, 0, 0};  // One bitmap, whose high half is 0.
    builder_add(&bytes, (Str){(const char *)header, sizeof header});
    char *place = builder_reserve(&bytes, roaring_bitmap_portable_size_in_bytes(packed));
    bytes.len += roaring_bitmap_portable_serialize(packed, place);
    roaring_bitmap_free(packed);
    return json_pack("{s:s,s:o,s:I,s:I}", "storageType", "i", "pathOrInlineDv",
                     json_of_str(z85_encode(arena, builder_str(&bytes))), "sizeInBytes",
                     (json_int_t)bytes.len, "cardinality",
                     (json_int_t)roaring_bitmap_get_cardinality(rows));
}

VectorFile delta_gather_vectors(Arena *arena, const json_t *adds) {
    char id[UUID_BYTES];
    Str uuid = {id, sizeof id}, bytes;
    Builder file = {.arena = arena};
    EACH_MEMBER (member, adds) {
        json_t *vector = delta_vector_of(member_value(member));
        if (!vector || !decode_inline(arena, vector, &bytes)) continue;
        if (!file.len) {
            random_bytes(id, sizeof id);
            builder_char(&file, FILE_VERSION);
        }
        json_object_update_new(
            vector,
            json_pack("{s:s,s:o,s:I}", "storageType", "u", "pathOrInlineDv",
                      json_of_str(z85_encode(arena, uuid)), "offset", (json_int_t)file.len));
        add_word(&file, htobe32((uint32_t)bytes.len));
        builder_add(&file, bytes);
        add_word(&file, htobe32(checksum(bytes)));
    }
    return file.len ? (VectorFile){vector_file_name(arena, uuid), builder_str(&file)}
                    : (VectorFile){0};
}
