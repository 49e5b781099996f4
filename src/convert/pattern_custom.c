// Custom numeric format strings, such as "#,##0.00;(0);nil".
#include <limits.h>
#include <stdlib.h>

#include "convert/ascii_set.h"
#include "convert/pattern_digits.h"

#define PER_MILLE STR("\u2030")

typedef enum {
    PART_LITERAL,
    PART_ZERO = '0',
    PART_DIGIT = '#',
    PART_POINT = '.',
    PART_COMMA = ',',
    PART_PERCENT = '%',
    PART_SECTION = ';',
    PART_PER_MILLE,
    PART_EXPONENT,
} PartKind;

typedef struct {
    PartKind kind;
    Str text;
} Part;

// The length of a leading "E0", "e+00" or the like, or 0.
static size_t exponent_length(Str s) {
    if (s.ptr[0] != 'E' && s.ptr[0] != 'e') return 0;
    size_t zeros = s.len > 1 && (s.ptr[1] == '+' || s.ptr[1] == '-') ? 2 : 1, end = zeros;
    while (end < s.len && s.ptr[end] == '0') end++;
    return end > zeros ? end : 0;
}

static Part take_other_part(Str *rest) {
    char first = rest->ptr[0];
    PartKind kind = PART_LITERAL;
    size_t from = 0, to = 1, closing = 0;
    if (first == '\'' || first == '"') {
        from = 1;
        while (to < rest->len && rest->ptr[to] != first) to++;
        closing = to < rest->len;
    } else if (first == '\\') {
        from = 1;
        to = MIN(2, rest->len);
    } else if (exponent_length(*rest)) {
        kind = PART_EXPONENT;
        to = exponent_length(*rest);
    } else if (str_starts_with(*rest, PER_MILLE)) {
        kind = PART_PER_MILLE;
        to = PER_MILLE.len;
    }
    Part part = {kind, str_slice(*rest, from, to)};
    *rest = str_slice(*rest, to + closing, rest->len);
    return part;
}

static inline Part take_part(Str *rest) {
    if (!ascii_set_has(ascii_set("0#.,%;"), rest->ptr[0])) return take_other_part(rest);
    Part part = {(PartKind)rest->ptr[0], str_slice(*rest, 0, 1)};
    *rest = str_slice(*rest, 1, rest->len);
    return part;
}

enum { SECTION_POSITIVE, SECTION_NEGATIVE, SECTION_ZERO };

// A section that is missing or empty is the first.
static Str find_section(Str pattern, int wanted) {
    Str rest = pattern, section = {pattern.ptr, 0};
    for (int index = 0; rest.len;) {
        if (take_part(&rest).kind != PART_SECTION) {
            section.len = rest.ptr - section.ptr;
        } else if (index++ == wanted) {
            break;
        } else {
            section = (Str){rest.ptr, 0};
        }
        if (!rest.len && index < wanted) section.len = 0;
    }
    return section.len || !wanted ? section : find_section(pattern, SECTION_POSITIVE);
}

// Positions count the placeholders to the left.
typedef struct {
    int placeholders, point, first_zero, after_last_zero;
    int scaling;  // A power of ten.
    bool grouped, scientific;
} Shape;

static Shape measure(Str section) {
    Shape shape = {.point = -1, .first_zero = INT_MAX};
    int comma = -1, commas = 0;
    while (section.len) {
        PartKind kind = take_part(&section).kind;
        if (kind == PART_ZERO) {
            shape.first_zero = MIN(shape.first_zero, shape.placeholders);
            shape.after_last_zero = shape.placeholders + 1;
        } else if (kind == PART_POINT && shape.point < 0) {
            shape.point = shape.placeholders;
        } else if (kind == PART_COMMA && shape.placeholders && shape.point < 0) {
            shape.grouped |= comma >= 0 && comma != shape.placeholders;
            commas = comma == shape.placeholders ? commas + 1 : 1;
            comma = shape.placeholders;
        }
        shape.placeholders += kind == PART_ZERO || kind == PART_DIGIT;
        shape.scaling += kind == PART_PERCENT ? 2 : kind == PART_PER_MILLE ? 3 : 0;
        shape.scientific |= kind == PART_EXPONENT;
    }
    if (shape.point < 0) shape.point = shape.placeholders;
    // Commas just before the point divide by a thousand each; any others ask for groups.
    if (comma == shape.point) shape.scaling -= 3 * commas;
    shape.grouped |= comma >= 0 && comma != shape.point;
    return shape;
}

typedef struct {
    Builder *out;
    const Culture *culture;
    Numeral n;
    Shape shape;
    int exponent;
    int place;  // The power of ten of the next digit to write.
    int placeholders_seen;
    bool point_seen, exponent_seen;
} Layout;

static bool shows_place(const Layout *l, int place) {
    if (place >= 0) return place < MAX(l->n.point, l->shape.point - l->shape.first_zero);
    return -place <= MAX(l->n.count - l->n.point, l->shape.after_last_zero - l->shape.point);
}

static void add_digits_down_to(Layout *l, int last) {
    for (; l->place >= last; l->place--) {
        if (!shows_place(l, l->place)) continue;
        builder_char(l->out, numeral_digit(&l->n, l->n.point - 1 - l->place));
        if (l->shape.grouped && l->place > 0 && l->place % 3 == 0)
            builder_add(l->out, str_from(l->culture->group));
    }
}

static void add_exponent(Layout *l, Str text) {
    enum { MOST_WIDTH = 10 };
    int zeros = (int)text.len - (text.ptr[1] == '0' ? 1 : 2);
    const char *sign = l->exponent < 0 ? "-" : text.ptr[1] == '+' ? "+" : "";
    builder_format(l->out, "%c%s%0*d", text.ptr[0], sign, MIN(zeros, MOST_WIDTH), abs(l->exponent));
    l->exponent_seen = true;
}

static void add_part(Layout *l, Part part) {
    if (part.kind == PART_ZERO || part.kind == PART_DIGIT) {
        // The first placeholder also takes the digits that have none.
        add_digits_down_to(l, l->shape.point - ++l->placeholders_seen);
    } else if (part.kind == PART_POINT) {
        add_digits_down_to(l, 0);
        bool has_fraction = l->shape.point < l->shape.placeholders && shows_place(l, -1);
        if (!l->point_seen && has_fraction) builder_char(l->out, l->culture->point);
        l->point_seen = true;
    } else if (part.kind == PART_EXPONENT && !l->exponent_seen) {
        add_exponent(l, part.text);
    } else if (part.kind != PART_COMMA) {
        builder_add(l->out, part.text);
    }
}

void numeral_format_custom(Builder *out, Numeral n, Str pattern, const Culture *culture) {
    int wanted = !n.count ? SECTION_ZERO : n.negative ? SECTION_NEGATIVE : SECTION_POSITIVE;
    Str section = find_section(pattern, wanted);
    Layout l = {.out = out, .culture = culture, .n = n, .shape = measure(section)};
    if (n.count) {
        l.n.point += l.shape.scaling;
        numeral_round(&l.n,
                      l.shape.placeholders + (l.shape.scientific ? 0 : l.n.point - l.shape.point));
        if (!l.n.count) {
            numeral_format_custom(out, l.n, pattern, culture);
            return;
        }
    }
    if (l.shape.scientific) {
        l.exponent = n.count ? l.n.point - l.shape.point : 0;
        l.n.point = l.shape.point;
    }
    l.place = MAX(l.n.point, l.shape.point) - 1;
    if (n.negative && section.ptr == pattern.ptr) builder_char(out, '-');
    while (section.len) add_part(&l, take_part(&section));
}
