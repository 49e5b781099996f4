// Structs as bytes and back, between two processes of one build. One function describes a struct
// for both directions: it writes the members from their places, or reads them into those places.
// Invariants:
//   1. Writing changes nothing that it is shown. Reading fills zeroed memory.
//   2. The first failure sticks, and `wire_finish` reports it. From then on reading gives zeros.
//   3. What several pointers share in one message is written once, and is shared when read.
//   4. No script's text is sent, since it may hold a secret. A place goes by its script's number,
//      and is whole again when it comes back.
#pragma once

#include "base/runtime.h"
#include "base/type.h"

// What all the messages at one end have in common. One thread uses it at a time.
typedef struct {
    Arena *arena;
    Runtime *runtime;
    struct Store *store;
    LIST(const Script *) scripts;  // By their numbers.
} WireEnd;

typedef struct Wire Wire;

// Both allocate in `arena`. What is read borrows nothing from `bytes`.
Wire *wire_writer(Arena *arena, WireEnd *end);
Wire *wire_reader(Arena *arena, WireEnd *end, Str bytes);
// Gives a writer's message, or checks that a reader took all of its own; `bytes` may be null. What
// cannot be sent is E_UNSUPPORTED, and a damaged message or one of another build E_CORRUPT.
MUST_USE bool wire_finish(Wire *w, Str *bytes, Diag *diag);

bool wire_reads(const Wire *w);
bool wire_ok(const Wire *w);
Arena *wire_arena(const Wire *w);
WireEnd *wire_end(const Wire *w);
// `what` must stay in this process.
void wire_refuse(Wire *w, const char *what);
const char *wire_refusal(const Wire *w);  // The first `what`, or null.
// Passes `holds` on. If it is false, the message is damaged.
bool wire_check(Wire *w, bool holds);

// Describes a struct by all of its members in their order, each with one of the macros below. The
// compiler refuses a description that lacks one, as it does an initializer.
#define WIRE_STRUCT(type, ...)                                                                  \
    do {                                                                                        \
        _Pragma("GCC diagnostic push")                                                          \
            _Pragma("GCC diagnostic error \"-Wmissing-field-initializers\"") _Pragma(           \
                "GCC diagnostic ignored \"-Wmissing-braces\"") if (0)(void)(type){__VA_ARGS__}; \
        _Pragma("GCC diagnostic pop")(void)(__VA_ARGS__);                                       \
    } while (0)

// These may also stand alone. The first two are for a member or a union that a statement deals
// with.
#define WIRE_BY(member, ...) \
    ({                       \
        __VA_ARGS__;         \
        member;              \
    })
#define WIRE_UNION(...) WIRE_BY(0, __VA_ARGS__)
// Stays zero at the other end.
#define WIRE_OMIT(member) WIRE_BY(member, (void)0)
// The reader takes its own `value`.
#define WIRE_LOCAL(w, member, value) WIRE_BY(member, if (wire_reads(w))(member) = (value))
#define WIRE_AS(w, member, describe) WIRE_BY(member, describe(w, &(member)))
// An integer, enumeration, bool or real.
#define WIRE_NUMBER(w, member)                                \
    WIRE_BY(member, wire_number(w, &(member), sizeof(member), \
                                _Generic(member, bool         \
                                         : true, default      \
                                         : false)))
#define WIRE_STR(w, member) WIRE_AS(w, member, wire_str)
// A pointer to the program's own code or constants, or null.
#define WIRE_STATIC(w, member) WIRE_BY(member, wire_static(w, &(member)))
#define WIRE_LIST(w, list, describe)                                        \
    WIRE_BY(list, wire_list(w, &(list), sizeof(__typeof__(*(list).items))); \
            for (size_t at_ = 0; at_ < (list).count; at_++) describe(w, &(list).items[at_]))
// A pointer that may be null, and may be shared. `describe` gets it without its const.
#define WIRE_POINTER(w, member, describe)                                                   \
    WIRE_BY(member, void *new_ = wire_pointer(w, &(member), sizeof(__typeof__(*(member)))); \
            if (new_) describe(w, new_))
// A pointer to `count` items, or null.
#define WIRE_ARRAY(w, member, count, describe)                                                     \
    WIRE_BY(member, __typeof__(member) items_ = wire_array(w, &(member), count, sizeof *(member)); \
            for (size_t at_ = 0; items_ && at_ < (count); at_++)                                   \
                describe(w, (void *)&items_[at_]))

void wire_int(Wire *w, int *n);
void wire_size(Wire *w, size_t *n);
void wire_bool(Wire *w, bool *truth);
void wire_str(Wire *w, Str *text);             // Null stays apart from empty.
void wire_c_text(Wire *w, const char **text);  // Likewise.
void wire_sum(Wire *w, uint64_t *count);       // A reader adds to what it has.
void wire_ints(Wire *w, Ints *list);
void wire_strs(Wire *w, Strs *list);

// wire_types.c
void wire_type(Wire *w, Type *type);
void wire_value(Wire *w, Value *value);
void wire_values(Wire *w, Values *values);
void wire_column(Wire *w, Column *column);
void wire_columns(Wire *w, Columns *columns);
void wire_pos(Wire *w, Pos *pos);
void wire_diag(Wire *w, Diag *diag);

// How to send a struct that embeds an interface as its first member, and whose type only its maker
// knows. The interface points to one of these, which is a static constant.
typedef struct Portable {
    size_t size;
    void (*describe)(Wire *w, void *object);
} Portable;
// `pointer` is the address of a pointer to such an object, which may be null, shared or static.
// Only a writer needs `portable`; without one it refuses an object that is not static as `what`.
void wire_portable(Wire *w, void *pointer, const Portable *portable, const char *what);

// For the macros. Each `pointer` is the address of a pointer.
void wire_number(Wire *w, void *place, size_t size, bool is_bool);
void wire_static(Wire *w, void *pointer);
void wire_list(Wire *w, void *list, size_t item_size);
// These give what is yet to be described, or null.
void *wire_pointer(Wire *w, void *pointer, size_t size);
void *wire_array(Wire *w, void *pointer, size_t count, size_t item_size);
