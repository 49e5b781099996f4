// The members of String that search and compare.
#include "expr/unicode.h"
#include "usql/classes.h"
#include "usql/kernels.h"

// A last argument may ask for a comparison, or with `true` for the usual one without case.
static StringComparison comparison_of(const Call *call, size_t row, StringComparison usual) {
    size_t last = call->arg_count - 1;
    if (call_has(call, last, TYPE_ENUM)) return call_int(call, last, row);
    return usual + (call_has(call, last, TYPE_BOOL) && ARG(call, last, bool)[row]);
}

static bool ignores_case(StringComparison comparison) { return comparison % 2; }

typedef struct {
    Str text, sought;
    Builder upper_text, upper_sought, character;
} Search;

static Search search_open(const Call *call) {
    Builder empty = {.arena = call->arena};
    return (Search){.upper_text = empty, .upper_sought = empty, .character = empty};
}

static Str upper(Builder *scratch, Str s) {
    scratch->len = 0;
    builder_map_case(scratch, s, CASE_UPPER);
    return builder_str(scratch);
}

// Upper case keeps every position, so what ignores case searches that.
static void search_row(Search *s, const Call *call, size_t row, Str text) {
    s->text = text;
    s->sought = call_needle(call, 1, row, &s->character);
    if (!ignores_case(comparison_of(call, row, COMPARE_ORDINAL))) return;
    s->text = upper(&s->upper_text, s->text);
    s->sought = upper(&s->upper_sought, s->sought);
}

typedef enum { ANYWHERE, AT_START, AT_END } Where;

static bool occurs(Str text, Str sought, Where where) {
    if (where == ANYWHERE) return memmem(text.ptr, text.len, sought.ptr, sought.len);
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
    const char *found = memmem(text.ptr, text.len, sought.ptr, sought.len);
    for (size_t end = text.len; found && last; end--) {
        if (!str_ends_with(str_slice(text, 0, end), sought)) continue;
        found = text.ptr + end - sought.len;
        break;
    }
    return found ? (int32_t)utf16_length(str_slice(text, 0, (size_t)(found - text.ptr))) : -1;
}

static int32_t find_any(Str text, Str chars, bool last) {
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
    return (start >= 0 && utf16_slice(call->arena, text, 0, count, part)) ||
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

// Compare, or for a bool result Equals. The variant is the usual comparison. Null comes first.
static bool compare(Call *call) {
    Search s = search_open(call);
    EACH_ROW (row, call) {
        bool a_null = vector_is_null(&call->args[0], row),
             b_null = vector_is_null(&call->args[1], row);
        StringComparison comparison = comparison_of(call, row, call->function->variant);
        search_row(&s, call, row, call_text_or_empty(call, 0, row));
        int order = a_null || b_null                ? b_null - a_null
                    : comparison >= COMPARE_ORDINAL ? compare_ordinal(s.text, s.sought)
                                                    : compare_in_culture(s.text, s.sought);
        vector_set_integer(&call->result, row,
                           call->result.type.kind == TYPE_BOOL ? !order : order);
    }
    return true;
}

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
    {0},
};
