// The members of String that search and compare.
#include "usql/members/member.h"

// An argument may ask for a comparison, or with `true` for the usual one without case.
static const Vector *find_comparison(const Call *call) {
    const Vector *found = call_find(call, CS_COMPARISON);
    return found ? found : call_find(call, CS_BOOL);
}

static StringComparison comparison_at(const Vector *option, size_t row, StringComparison usual) {
    if (!option) return usual;
    return option->type.kind == TYPE_ENUM ? (StringComparison)option_at(option, row)
                                          : usual + ((const bool *)option->data)[row];
}

static bool ignores_case(StringComparison comparison) { return comparison % 2; }

typedef struct {
    const Vector *comparison;
    Str text, sought;
    Builder upper_text, upper_sought, character;
} Search;

static Search search_open(const Call *call) {
    Builder empty = {.arena = call->arena};
    return (Search){find_comparison(call), .upper_text = empty, .upper_sought = empty,
                    .character = empty};
}

static Str upper(Builder *scratch, Str s) {
    scratch->len = 0;
    builder_map_case(scratch, s, CASE_UPPER);
    return builder_str(scratch);
}

// Upper case keeps every position, so what ignores case searches that.
static inline void search_row(Search *s, const Call *call, size_t row, Str text) {
    s->text = text;
    s->sought = call_has(call, 1, TYPE_STRING) ? call_text(call, 1, row)
                                               : call_needle(call, 1, row, &s->character);
    if (!ignores_case(comparison_at(s->comparison, row, COMPARE_ORDINAL))) return;
    s->text = upper(&s->upper_text, s->text);
    s->sought = upper(&s->upper_sought, s->sought);
}

typedef enum { ANYWHERE, AT_START, AT_END } Where;

static bool occurs(Str text, Str sought, Where where) {
    if (where == ANYWHERE) return find_bytes(text, sought);
    return where == AT_START ? str_starts_with(text, sought) : str_ends_with(text, sought);
}

static bool contains(Call *call) {
    Search s = search_open(call);
    Where where = call->function->variant;
    EACH_ROW (row, call) {
        search_row(&s, call, row, call_text(call, 0, row));
        RESULT(call, bool)[row] = occurs(s.text, s.sought, where);
    }
    return true;
}

static int32_t find_text(Str text, Str sought, bool last) {
    if (last && !sought.len) return MAX((int32_t)utf16_length(text) - 1, 0);
    const char *found = !last ? find_bytes(text, sought) : NULL;
    for (size_t end = text.len; last && !found && end >= sought.len; end--) {
        const char *start = text.ptr + end - sought.len;
        if (*start == *sought.ptr && !memcmp(start, sought.ptr, sought.len)) found = start;
    }
    return found ? (int32_t)utf16_length(str_slice(text, 0, (size_t)(found - text.ptr))) : -1;
}

static bool chars_are_ascii(Str chars, AsciiSet *out) {
    *out = 0;
    for (size_t i = 0; i < chars.len; i += sizeof(uint16_t)) {
        TRY(chars.ptr[i] >= 0 && !chars.ptr[i + 1]);
        *out |= (AsciiSet)1 << chars.ptr[i];
    }
    return true;
}

static int32_t find_any(Str text, Str chars, bool last) {
    if (chars.len == sizeof(uint16_t) && chars.ptr[0] >= 0 && !chars.ptr[1])
        return find_text(text, str_slice(chars, 0, 1), last);
    AsciiSet set;
    if (chars_are_ascii(chars, &set)) {
        size_t end = text.len;
        while (last && end && !ascii_set_has(set, text.ptr[end - 1])) end--;
        Str before = last ? (Str){text.ptr, end ? end - 1 : text.len}
                          : take_until_in(&(Str){text.ptr, end}, set);
        return before.len < text.len ? (int32_t)utf16_length(before) : -1;
    }
    int32_t found = -1;
    for (int32_t index = 0; text.len;) {
        uint16_t units[2];
        size_t count = utf16_encode(utf8_take(&text), units);
        for (size_t i = 0; i < count; i++, index++) {
            if (!chars_contain(chars, units[i])) continue;
            if (!last) return index;
            found = index;
        }
    }
    return found;
}

// The part to search and its position. A search backwards starts at its part's last unit.
static bool searched_part(Call *call, size_t row, bool last, Str *part, int32_t *offset) {
    Str text = *part = call_text(call, 0, row);
    *offset = 0;
    if (!call_has(call, 2, TYPE_INT32) || (last && !text.len)) return true;
    int32_t start = call_int(call, 2, row);
    if (!last) {
        *offset = start;
        return call_slice(call, row, 2, part);
    }
    bool at_end = call_has(call, 1, TYPE_STRING) && (size_t)start == utf16_length(text);
    size_t count = (size_t)start + !at_end;
    *offset =
        call_has(call, 3, TYPE_INT32) ? (int32_t)((int64_t)start + 1 - call_int(call, 3, row)) : 0;
    bool fits = start >= 0 && *offset >= 0 && *offset <= (int64_t)start + 1;
    count -= MIN(count, (size_t)*offset);
    return (fits && utf16_slice(call->arena, text, (size_t)*offset, count, part)) ||
           refuse_range(call, row);
}

static bool index_of(Call *call) {
    Search s = search_open(call);
    bool last = call->function->variant == AT_END;
    EACH_ROW (row, call) {
        Str part;
        int32_t offset, found;
        TRY(searched_part(call, row, last, &part, &offset));
        if (call_has(call, 1, TYPE_STRING)) {
            search_row(&s, call, row, part);
            found = find_text(s.text, s.sought, last);
        } else if (call_has(call, 1, TYPE_CHAR)) {
            found = find_any(
                part, (Str){(const char *)&ARG(call, 1, uint16_t)[row], sizeof(uint16_t)}, last);
        } else {
            found = find_any(part, call_text(call, 1, row), last);
        }
        RESULT(call, int32_t)[row] = found < 0 ? -1 : offset + found;
    }
    return true;
}

// Null comes first.
static int compare_items(Search *s, Str a, Str b, StringComparison comparison) {
    if (!a.ptr || !b.ptr) return !b.ptr - !a.ptr;
    if (ignores_case(comparison)) {
        a = upper(&s->upper_text, a);
        b = upper(&s->upper_sought, b);
    }
    return comparison >= COMPARE_ORDINAL ? compare_ordinal(a, b) : compare_in_culture(a, b);
}

// The part of at most the fifth argument's length that starts at the argument after `index`.
static bool compared_part(Call *call, size_t index, size_t row, Str *out) {
    int32_t start = call_int(call, index + 1, row), most = call_int(call, 4, row);
    if (start < 0 || most < 0 || !utf16_slice(call->arena, *out, (size_t)start, SIZE_MAX, out))
        return THROW(call, E_BAD_ARGUMENT, "a start or length is out of range for %s",
                     call->function->name);
    return utf16_slice(call->arena, *out, 0, MIN((size_t)most, utf16_length(*out)), out);
}

// Compare, or for a bool result Equals. The variant is the usual comparison.
static bool compare(Call *call) {
    Search s = search_open(call);
    size_t first = class_of(call->args[0].type) == CS_COMPARER;
    bool has_places = call_has(call, 1, TYPE_INT32);
    size_t second = first + 1 + has_places;
    if (first) s.comparison = &call->args[0];
    EACH_ROW (row, call) {
        Str a = vector_item(&call->args[first], row), b = vector_item(&call->args[second], row);
        if (has_places && a.ptr && b.ptr)
            TRY(compared_part(call, first, row, &a) && compared_part(call, second, row, &b));
        int order =
            compare_items(&s, a, b, comparison_at(s.comparison, row, call->function->variant));
        vector_set_integer(&call->result, row,
                           call->result.type.kind == TYPE_BOOL ? !order : order);
    }
    return true;
}

#define PARTS CS_STRING, CS_INT, CS_STRING, CS_INT, CS_INT
#define COMPARE_PARTS(name, usual, ...)                                                \
    STATIC(CS_INT, name, (__VA_ARGS__), .kernel = compare, .variant = COMPARE_##usual, \
           .sees_null = true)
#define TEST(name, where, ...)                                                   \
    METHOD(CS_BOOL, name, (__VA_ARGS__), .kernel = contains, .variant = (where), \
           .required = NO_NULLS)
#define FIND(name, where, ...)                                                  \
    METHOD(CS_INT, name, (__VA_ARGS__), .kernel = index_of, .variant = (where), \
           .required = NO_NULLS)
#define COMPARING(usual) \
    .kernel = compare, .variant = COMPARE_##usual, .sees_null = true, .safe = true

const Member search_members[] = {
    TEST("Contains", ANYWHERE, CS_STRING),
    TEST("Contains", ANYWHERE, CS_CHAR),
    TEST("StartsWith", AT_START, CS_STRING),
    TEST("StartsWith", AT_START, CS_STRING, CS_COMPARISON),
    TEST("EndsWith", AT_END, CS_STRING),
    TEST("EndsWith", AT_END, CS_STRING, CS_COMPARISON),
    TEST("StartsWith", AT_START, CS_STRING, CS_BOOL, CS_CULTURE),
    TEST("EndsWith", AT_END, CS_STRING, CS_BOOL, CS_CULTURE),
    FIND("IndexOf", AT_START, CS_CHAR),
    FIND("IndexOf", AT_START, CS_STRING),
    FIND("IndexOf", AT_START, CS_CHAR, CS_INT),
    FIND("IndexOf", AT_START, CS_STRING, CS_INT),
    FIND("IndexOf", AT_START, CS_CHAR, CS_INT, CS_INT),
    FIND("IndexOf", AT_START, CS_STRING, CS_INT, CS_INT),
    FIND("IndexOf", AT_START, CS_STRING, CS_COMPARISON),
    FIND("IndexOf", AT_START, CS_STRING, CS_INT, CS_COMPARISON),
    FIND("IndexOf", AT_START, CS_STRING, CS_INT, CS_INT, CS_COMPARISON),
    FIND("IndexOfAny", AT_START, CS_CHARS),
    FIND("IndexOfAny", AT_START, CS_CHARS, CS_INT),
    FIND("IndexOfAny", AT_START, CS_CHARS, CS_INT, CS_INT),
    FIND("LastIndexOf", AT_END, CS_CHAR),
    FIND("LastIndexOf", AT_END, CS_STRING),
    FIND("LastIndexOf", AT_END, CS_CHAR, CS_INT),
    FIND("LastIndexOf", AT_END, CS_STRING, CS_INT),
    FIND("LastIndexOf", AT_END, CS_STRING, CS_COMPARISON),
    FIND("LastIndexOf", AT_END, CS_STRING, CS_INT, CS_COMPARISON),
    FIND("LastIndexOf", AT_END, CS_CHAR, CS_INT, CS_INT),
    FIND("LastIndexOf", AT_END, CS_STRING, CS_INT, CS_INT),
    FIND("LastIndexOf", AT_END, CS_STRING, CS_INT, CS_INT, CS_COMPARISON),
    FIND("LastIndexOfAny", AT_END, CS_CHARS, CS_INT, CS_INT),
    FIND("LastIndexOfAny", AT_END, CS_CHARS),
    FIND("LastIndexOfAny", AT_END, CS_CHARS, CS_INT),
    METHOD(CS_BOOL, "Equals", (CS_STRING), COMPARING(ORDINAL), .required = 1),
    METHOD(CS_BOOL, "Equals", (CS_STRING, CS_COMPARISON), COMPARING(ORDINAL), .required = 1),
    METHOD(CS_INT, "CompareTo", (CS_STRING), COMPARING(CULTURE), .required = 1),
    STATIC(CS_BOOL, "Equals", (CS_STRING, CS_STRING), COMPARING(ORDINAL)),
    STATIC(CS_BOOL, "Equals", (CS_STRING, CS_STRING, CS_COMPARISON), COMPARING(ORDINAL)),
    STATIC(CS_INT, "Compare", (CS_STRING, CS_STRING), COMPARING(CULTURE)),
    STATIC(CS_INT, "Compare", (CS_STRING, CS_STRING, CS_BOOL), COMPARING(CULTURE)),
    STATIC(CS_INT, "Compare", (CS_STRING, CS_STRING, CS_COMPARISON), COMPARING(CULTURE)),
    STATIC(CS_INT, "CompareOrdinal", (CS_STRING, CS_STRING), COMPARING(ORDINAL)),
    STATIC(CS_INT, "Compare", (CS_STRING, CS_STRING, CS_BOOL, CS_CULTURE), COMPARING(CULTURE)),
    COMPARE_PARTS("Compare", CULTURE, PARTS),
    COMPARE_PARTS("Compare", CULTURE, PARTS, CS_BOOL),
    COMPARE_PARTS("Compare", CULTURE, PARTS, CS_BOOL, CS_CULTURE),
    COMPARE_PARTS("Compare", CULTURE, PARTS, CS_COMPARISON),
    COMPARE_PARTS("CompareOrdinal", ORDINAL, PARTS),
    {0},
};

const Member comparer_members[] = {
    METHOD(CS_INT, "Compare", (CS_STRING, CS_STRING), COMPARING(ORDINAL), .required = 1),
    METHOD(CS_BOOL, "Equals", (CS_STRING, CS_STRING), COMPARING(ORDINAL), .required = 1),
    {0},
};
