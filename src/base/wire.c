// A message is the build's id, the described members in their order, and a hash of both.
#include "base/wire.h"

#include <xxhash.h>

#include "base/image.h"

// An object behind a pointer. The size tells a struct from its first member.
typedef struct {
    void *address;
    size_t size, number;
} Shared;

// How a pointer is written. One that was met before is FIRST_KNOWN plus its number.
enum { POINTER_NULL, POINTER_NEW, FIRST_KNOWN };

struct Wire {
    Arena *arena;
    WireEnd *end;
    bool reads;
    Builder written;
    Str rest;
    const char *refusal, *damage;
    LIST(Shared) shared;  // A reader's are in order. A writer's are a hash table of `capacity`.
};

bool wire_reads(const Wire *w) { return w->reads; }
bool wire_ok(const Wire *w) { return !w->refusal && !w->damage; }
Arena *wire_arena(const Wire *w) { return w->arena; }
WireEnd *wire_end(const Wire *w) { return w->end; }
const char *wire_refusal(const Wire *w) { return w->refusal; }

void wire_refuse(Wire *w, const char *what) {
    if (wire_ok(w)) w->refusal = what;
}

bool wire_check(Wire *w, bool holds) {
    if (!holds && wire_ok(w)) w->damage = "is damaged";
    return holds;
}

Wire *wire_writer(Arena *arena, WireEnd *end) {
    Wire *w = CLONE(arena, (Wire){arena, end, .written.arena = arena});
    if (!image_build_id().len) wire_refuse(w, "work of a program that was linked with no build id");
    builder_add(&w->written, image_build_id());
    return w;
}

Wire *wire_reader(Arena *arena, WireEnd *end, Str bytes) {
    Wire *w = CLONE(arena, (Wire){arena, end, .reads = true});
    if (!wire_check(w, bytes.len >= sizeof(uint64_t))) return w;
    bytes.len -= sizeof(uint64_t);
    if (!wire_check(w, XXH3_64bits(bytes.ptr, bytes.len) == load_64(bytes.ptr + bytes.len)))
        return w;
    if (str_starts_with(bytes, image_build_id())) {
        w->rest = str_slice(bytes, image_build_id().len, bytes.len);
    } else {
        w->damage = "comes from another build of tarn";
    }
    return w;
}

bool wire_finish(Wire *w, Str *bytes, Diag *diag) {
    wire_check(w, !w->rest.len);
    if (w->refusal)
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "%s cannot go to another process", w->refusal);
    if (w->damage)
        return FAIL(diag, E_CORRUPT, NOWHERE, "a message between a job's processes %s", w->damage);
    if (w->reads || !bytes) return true;
    uint64_t hash = XXH3_64bits(w->written.ptr, w->written.len);
    builder_add(&w->written, (Str){(const char *)&hash, sizeof hash});
    *bytes = builder_str(&w->written);
    return true;
}

// Writes `n` and gives it back, or gives what is read: seven bits to a byte, the lowest first.
static UInt128 pass(Wire *w, UInt128 n) {
    if (!w->reads) {
        UInt128 left = n;
        for (; left > 0x7F; left >>= 7) builder_char(&w->written, (char)(left | 0x80));
        builder_char(&w->written, (char)left);
        return n;
    }
    n = 0;
    for (int shift = 0; wire_ok(w) && wire_check(w, w->rest.len && shift < 128); shift += 7) {
        uint8_t byte = (uint8_t)*w->rest.ptr;
        w->rest = str_slice(w->rest, 1, w->rest.len);
        n |= (UInt128)(byte & 0x7F) << shift;
        if (byte <= 0x7F) return n;
    }
    return 0;
}

// Of things that each take at least a byte, with one to spare for null.
static size_t pass_count(Wire *w, size_t count) {
    UInt128 n = pass(w, count);
    return !w->reads || wire_check(w, n <= w->rest.len + 1) ? (size_t)n : 0;
}

// The sign goes in the lowest bit, so that small numbers of either sign are short.
void wire_number(Wire *w, void *place, size_t size, bool is_bool) {
    int spare_bits = 128 - 8 * (int)size;
    UInt128 bits = 0;
    if (!w->reads) memcpy(&bits, place, size);
    Int128 n = (Int128)(bits << spare_bits) >> spare_bits;
    UInt128 folded = pass(w, (UInt128)n << 1 ^ (UInt128)(n >> 127));
    if (!w->reads) return;
    bits = folded >> 1 ^ -(folded & 1);
    if (!wire_check(w, is_bool ? bits <= 1 : folded << spare_bits >> spare_bits == folded))
        bits = 0;
    memcpy(place, &bits, size);
}

void wire_int(Wire *w, int *n) { WIRE_NUMBER(w, *n); }
void wire_size(Wire *w, size_t *n) { WIRE_NUMBER(w, *n); }
void wire_bool(Wire *w, bool *truth) { WIRE_NUMBER(w, *truth); }

void wire_sum(Wire *w, uint64_t *count) {
    uint64_t part = (uint64_t)pass(w, *count);
    if (w->reads) *count += part;
}

// What is read ends in a zero byte.
void wire_str(Wire *w, Str *text) {
    size_t size = pass_count(w, !w->reads && text->ptr ? text->len + 1 : 0);
    if (!w->reads) {
        if (text->ptr) builder_add(&w->written, *text);
        return;
    }
    *text = (Str){0};
    if (!size) return;
    *text = (Str){str_to_c(w->arena, str_slice(w->rest, 0, size - 1)), size - 1};
    w->rest = str_slice(w->rest, text->len, w->rest.len);
}

void wire_c_text(Wire *w, const char **text) {
    Str whole = !w->reads && *text ? str_from(*text) : (Str){0};
    wire_str(w, &whole);
    WIRE_LOCAL(w, *text, whole.ptr);
}

void wire_ints(Wire *w, Ints *list) { WIRE_LIST(w, *list, wire_int); }
void wire_strs(Wire *w, Strs *list) { WIRE_LIST(w, *list, wire_str); }

static void *load_pointer(const void *pointer) {
    void *address;
    memcpy(&address, pointer, sizeof address);
    return address;
}

static void *store_pointer(void *pointer, const void *address) {
    memcpy(pointer, &address, sizeof address);
    return (void *)address;
}

void wire_static(Wire *w, void *pointer) {
    uint64_t offset = 0;
    if (!w->reads && load_pointer(pointer) && !image_offset(load_pointer(pointer), &offset))
        wire_refuse(w, "a pointer to this process's memory");
    WIRE_NUMBER(w, offset);
    if (!w->reads) return;
    wire_check(w, store_pointer(pointer, offset ? image_address(offset) : NULL) || !offset);
}

void wire_list(Wire *w, void *list, size_t item_size) {
    LIST(void) any;
    memcpy(&any, list, sizeof any);
    any.count = any.capacity = pass_count(w, any.count);
    if (!w->reads) return;
    any.items = any.count ? arena_alloc(w->arena, any.count * item_size) : NULL;
    memcpy(list, &any, sizeof any);
}

void *wire_array(Wire *w, void *pointer, size_t count, size_t item_size) {
    if (!w->reads) return pass(w, !!load_pointer(pointer)) ? load_pointer(pointer) : NULL;
    bool is_there = pass(w, 0) && wire_check(w, count <= w->rest.len);
    return store_pointer(pointer, is_there ? arena_alloc(w->arena, count * item_size) : NULL);
}

static Shared *slot_for(const Wire *w, Shared wanted) {
    size_t mask = w->shared.capacity - 1;
    for (size_t at = (uintptr_t)wanted.address * 0x9E3779B97F4A7C15 >> 32;; at++) {
        Shared *slot = &w->shared.items[at & mask];
        if (!slot->address || (slot->address == wanted.address && slot->size == wanted.size))
            return slot;
    }
}

static void grow_table(Wire *w) {
    const Shared *old = w->shared.items;
    size_t old_capacity = w->shared.capacity;
    w->shared.capacity = MAX(2 * old_capacity, 64);
    w->shared.items = NEW_ARRAY(w->arena, Shared, w->shared.capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].address) *slot_for(w, old[i]) = old[i];
    }
}

static void *write_pointer(Wire *w, void *address, size_t size) {
    if (!address) {
        pass(w, POINTER_NULL);
        return NULL;
    }
    if (2 * w->shared.count >= w->shared.capacity) grow_table(w);
    Shared wanted = {address, size, w->shared.count}, *slot = slot_for(w, wanted);
    if (pass(w, slot->address ? FIRST_KNOWN + slot->number : POINTER_NEW) != POINTER_NEW)
        return NULL;
    *slot = wanted;
    w->shared.count++;
    return address;
}

void *wire_pointer(Wire *w, void *pointer, size_t size) {
    if (!w->reads) return write_pointer(w, load_pointer(pointer), size);
    UInt128 tag = pass(w, 0);
    if (tag == POINTER_NEW) {
        Shared *made = PUSH(w->arena, &w->shared);
        *made = (Shared){arena_alloc(w->arena, size), .size = size};
        return store_pointer(pointer, made->address);
    }
    UInt128 number = tag - FIRST_KNOWN;
    bool is_known = tag != POINTER_NULL &&
                    wire_check(w, number < w->shared.count && w->shared.items[number].size == size);
    store_pointer(pointer, is_known ? w->shared.items[number].address : NULL);
    return NULL;
}

static bool is_portable(const Portable *portable) {
    enum { MOST_BYTES = 64 << 10 };
    return (uintptr_t)portable % _Alignof(Portable) == 0 && portable->size <= MOST_BYTES &&
           image_offset(load_pointer(&portable->describe), &(uint64_t){0});
}

void wire_portable(Wire *w, void *pointer, const Portable *portable, const char *what) {
    const void *object = w->reads ? NULL : load_pointer(pointer);
    if (!object || image_offset(object, &(uint64_t){0})) {
        portable = NULL;
    } else if (!portable) {
        wire_refuse(w, what);
    }
    WIRE_STATIC(w, portable);
    if (!portable) {
        wire_static(w, pointer);
        return;
    }
    if (!wire_check(w, is_portable(portable))) return;
    void *described = wire_pointer(w, pointer, portable->size);
    if (described) portable->describe(w, described);
}
