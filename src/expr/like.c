#include "expr/like.h"

#include "convert/collation.h"
#include "convert/unicode.h"

typedef struct {
    uint64_t first, last;  // The characters' weights.
} PointRange;

// Text to find as it is, or else one character of a class. `_` is the empty class, negated.
typedef struct {
    bool after_percent;
    Builder literal;
    LIST(PointRange) ranges;
    UInt128 ascii;  // A bit for each ASCII character in the ranges.
    bool negated;
} Step;

struct Like {
    LIST(Step) steps;
    uint8_t collation;
    bool ends_in_percent;
};

typedef struct {
    Arena *arena;
    Like *like;
    Str rest;
    int32_t escape;
} Compiler;

static bool in_ranges(const Like *like, const Step *step, int32_t point) {
    uint64_t weight = step->ranges.count ? collation_weight(point, like->collation) : 0;
    EACH (range, step->ranges) {
        if (weight >= range->first && weight <= range->last) return true;
    }
    return false;
}

// Takes `wildcard` if it comes next and is not the escape character.
static bool take_wildcard(Compiler *c, char wildcard) {
    TRY(c->rest.len && c->rest.ptr[0] == wildcard && c->escape != wildcard);
    utf8_take(&c->rest);
    return true;
}

static bool take_literal(Compiler *c, int32_t *point) {
    TRY(c->rest.len);
    *point = utf8_take(&c->rest);
    if (*point == c->escape) {
        TRY(c->rest.len);
        *point = utf8_take(&c->rest);
    }
    return true;
}

static Step *add_step(Compiler *c) {
    Step *step = PUSH(c->arena, &c->like->steps);
    *step = (Step){.after_percent = c->like->ends_in_percent, .literal.arena = c->arena};
    c->like->ends_in_percent = false;
    return step;
}

// class = "[" [ "^" ] { character [ "-" character ] } "]"
static bool compile_class(Compiler *c, Step *step) {
    step->negated = take_wildcard(c, '^');
    while (!take_wildcard(c, ']')) {
        int32_t first, last;
        TRY(take_literal(c, &first));
        last = first;
        if (!str_starts_with(c->rest, STR("-]")) && take_wildcard(c, '-'))
            TRY(take_literal(c, &last));
        uint8_t collation = c->like->collation;
        APPEND(c->arena, &step->ranges,
               (PointRange){collation_weight(first, collation), collation_weight(last, collation)});
    }
    for (int point = 0; point < 0x80; point++)
        step->ascii |= (UInt128)in_ranges(c->like, step, point) << point;
    return true;
}

static bool compile_literal(Compiler *c) {
    int32_t point;
    TRY(take_literal(c, &point));
    Like *like = c->like;
    Step *last = like->steps.count ? &like->steps.items[like->steps.count - 1] : NULL;
    if (!last || !last->literal.len || like->ends_in_percent) last = add_step(c);
    builder_point(&last->literal, point);
    return true;
}

static bool compile_steps(Compiler *c) {
    while (c->rest.len) {
        if (take_wildcard(c, '%')) {
            c->like->ends_in_percent = true;
        } else if (take_wildcard(c, '_')) {
            add_step(c)->negated = true;
        } else {
            TRY(take_wildcard(c, '[') ? compile_class(c, add_step(c)) : compile_literal(c));
        }
    }
    return true;
}

const Like *like_compile(Arena *arena, Str pattern, int32_t escape, const uint8_t *collation) {
    Like like = {.collation = collation ? *collation : COLLATION_BINARY};
    Compiler c = {arena, CLONE(arena, like), pattern, escape};
    if (!compile_steps(&c)) add_step(&c);  // The empty class, which nothing matches.
    return c.like;
}

// Takes what `step` matches off the front of `text`.
static bool match_step(const Like *like, const Step *step, Str *text) {
    Str literal = builder_str(&step->literal);
    if (!literal.len) {
        TRY(text->len);
        int32_t point = utf8_take(text);
        return (point < 0x80 ? step->ascii >> point & 1 : in_ranges(like, step, point)) !=
               step->negated;
    }
    TRY(str_starts_with(*text, literal));
    *text = str_slice(*text, literal.len, text->len);
    return true;
}

static size_t find_among_few(Str text, Str wanted, size_t places) {
    size_t last = wanted.len - 1;
    for (size_t i = 0; i < places; i++) {
        int differs = (text.ptr[i] ^ wanted.ptr[0]) | (text.ptr[i + last] ^ wanted.ptr[last]);
        if (!differs && !memcmp(text.ptr + i, wanted.ptr, last)) return i;
    }
    return text.len;
}

// On short texts memmem spends its time preparing. This tries eight places at once, by the first
// and the last byte.
size_t text_find(Str text, Str wanted) {
    enum { SHORT_BYTES = 512 };
    const uint64_t each = 0x0101010101010101;
    if (text.len < wanted.len) return text.len;
    size_t places = text.len - wanted.len + 1;
    if (text.len > SHORT_BYTES) {
        const char *found = memmem(text.ptr, text.len, wanted.ptr, wanted.len);
        return found ? (size_t)(found - text.ptr) : text.len;
    }
    if (places < 8) return find_among_few(text, wanted, places);
    uint64_t first = (uint8_t)wanted.ptr[0] * each,
             last = (uint8_t)wanted.ptr[wanted.len - 1] * each;
    for (size_t i = 0; i < places; i += 8) {
        const char *at = text.ptr + MIN(i, places - 8);
        uint64_t differs = (load_64(at) ^ first) | (load_64(at + wanted.len - 1) ^ last);
        for (uint64_t zeros = (differs - each) & ~differs & 0x80 * each; zeros;
             zeros &= zeros - 1) {
            const char *candidate = at + __builtin_ctzll(zeros) / 8;
            if (!memcmp(candidate, wanted.ptr, wanted.len)) return (size_t)(candidate - text.ptr);
        }
    }
    return text.len;
}

// Skips what cannot start a match of `step`. False if nothing can.
static bool skip_to_candidate(const Step *step, Str *text) {
    if (step->literal.len && text->len) {
        *text = str_slice(*text, text_find(*text, builder_str(&step->literal)), text->len);
    }
    return text->len;
}

bool like_match(const Like *like, Str text) { return like_find(like, text, &(size_t){0}); }

// Only the latest % is ever stretched: whatever an earlier one could take, this one can.
bool like_find(const Like *like, Str text, size_t *offset) {
    size_t size = text.len;
    *offset = 0;
    size_t next = 0, retry_step = SIZE_MAX;
    Str retry_text = text;
    for (;;) {
        if (next < like->steps.count) {
            const Step *step = &like->steps.items[next];
            if (step->after_percent) {
                TRY(skip_to_candidate(step, &text));
                retry_step = next;
                retry_text = text;
            }
            if (!next++) *offset = size - text.len;
            if (match_step(like, step, &text)) continue;
        } else if (!text.len || like->ends_in_percent) {
            return true;
        }
        TRY(retry_step != SIZE_MAX);
        next = retry_step;
        text = retry_text;
        utf8_take(&text);
    }
}
