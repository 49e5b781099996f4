#include "expr/like.h"

#include "convert/unicode.h"

typedef struct {
    int32_t first, last;
} PointRange;

// Text to find as it is, or else one character of a class. `_` is the empty class, negated.
typedef struct {
    bool after_percent;
    Builder literal;
    LIST(PointRange) ranges;
    bool negated;
} Step;

struct Like {
    LIST(Step) steps;
    bool fold, ends_in_percent;
};

typedef struct {
    Arena *arena;
    Like *like;
    Str rest;
    int32_t escape;
} Compiler;

static int32_t folded(const Like *like, int32_t point) {
    return like->fold ? unicode_map_case(point, CASE_LOWER) : point;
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
    *point = folded(c->like, *point);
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
        PointRange *range = PUSH(c->arena, &step->ranges);
        TRY(take_literal(c, &range->first));
        range->last = range->first;
        if (!str_starts_with(c->rest, STR("-]")) && take_wildcard(c, '-')) {
            TRY(take_literal(c, &range->last));
        }
    }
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

const Like *like_compile(Arena *arena, Str pattern, int32_t escape, bool fold) {
    Compiler c = {arena, CLONE(arena, (Like){.fold = fold}), pattern, escape};
    if (!compile_steps(&c)) add_step(&c);  // The empty class, which nothing matches.
    return c.like;
}

// Takes what `step` matches off the front of `text`.
static bool match_step(const Like *like, const Step *step, Str *text) {
    Str literal = builder_str(&step->literal);
    if (!literal.len) {
        TRY(text->len);
        int32_t point = folded(like, utf8_take(text));
        EACH (range, step->ranges) {
            if (point >= range->first && point <= range->last) return !step->negated;
        }
        return step->negated;
    }
    if (like->fold) {
        while (literal.len) TRY(text->len && folded(like, utf8_take(text)) == utf8_take(&literal));
        return true;
    }
    TRY(str_starts_with(*text, literal));
    *text = str_slice(*text, literal.len, text->len);
    return true;
}

// Skips what cannot start a match of `step`. False if nothing can.
static bool skip_to_candidate(const Like *like, const Step *step, Str *text) {
    if (like->fold || !step->literal.len || !text->len) return text->len;
    const char *found = memmem(text->ptr, text->len, step->literal.ptr, step->literal.len);
    TRY(found);
    *text = str_slice(*text, (size_t)(found - text->ptr), text->len);
    return true;
}

// Only the latest % is ever stretched: whatever an earlier one could take, this one can.
bool like_match(const Like *like, Str text) {
    size_t next = 0, retry_step = SIZE_MAX;
    Str retry_text = text;
    for (;;) {
        if (next < like->steps.count) {
            const Step *step = &like->steps.items[next];
            if (step->after_percent) {
                TRY(skip_to_candidate(like, step, &text));
                retry_step = next;
                retry_text = text;
            }
            next++;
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
