#include "formats/json_query.h"

#include "convert/format.h"
#include "convert/parse.h"

static int order_of(int comparison) {
    return comparison < 0 ? ORDER_LESS : comparison ? ORDER_GREATER : ORDER_EQUAL;
}

static int compare_numbers(Str a, Str b) {
    Int128 i, j;
    if (!parse_integer(a, TYPE(INT64), &i) && !parse_integer(b, TYPE(INT64), &j))
        return order_of((i > j) - (i < j));
    double x, y;
    if (parse_real(a, TYPE(DOUBLE), 0, &x) || parse_real(b, TYPE(DOUBLE), 0, &y)) return ORDER_NONE;
    return x == y ? ORDER_EQUAL : x < y ? ORDER_LESS : x > y ? ORDER_GREATER : ORDER_NONE;
}

// Values of different kinds are unequal, and have no order.
static int compare_scalars(JsonValue a, JsonValue b, Builder *scratch) {
    if (a.kind != b.kind) return ORDER_NONE;
    if (a.kind == JSON_KIND_NUMBER) return compare_numbers(a.text, b.text);
    // An unquoted string is no longer than its spelling, so neither part has to grow.
    scratch->len = 0;
    char *room = builder_reserve(scratch, 2 * (a.text.len + b.text.len) + 16);
    size_t part = 2 * a.text.len + 8;
    Builder first = {scratch->arena, room, 0, part};
    Builder second = {scratch->arena, room + part, 0, 2 * b.text.len + 8};
    return order_of(str_compare(json_unquote(&first, a), json_unquote(&second, b)));
}

// Looks for a pair of values that passes a test.
typedef struct {
    JsonVisitor visitor;
    const JsonTest *test;
    const JsonPlace *subject;
    JsonValue left;
} Trial;

static bool visit_operand(const JsonOperand *operand, Trial trial) {
    if (!operand->literal.text.len)
        return json_query_run(&operand->path, 0, trial.subject, &trial.visitor);
    return trial.visitor.visit(&trial.visitor, &(JsonPlace){.value = operand->literal});
}

static bool right_fails(JsonVisitor *visitor, const JsonPlace *right) {
    const Trial *trial = (Trial *)visitor;
    return json_is_container(trial->left) || json_is_container(right->value) ||
           !(compare_scalars(trial->left, right->value, visitor->scratch) & trial->test->orders);
}

static bool left_fails(JsonVisitor *visitor, const JsonPlace *left) {
    Trial trial = *(Trial *)visitor;
    trial.visitor.visit = right_fails;
    trial.left = left->value;
    return trial.test->orders && visit_operand(&trial.test->right, trial);
}

static bool passes_filter(const JsonSelector *step, const JsonPlace *subject, Builder *scratch) {
    bool passes = true;
    EACH (test, step->tests) {
        if (test->after_or && passes) break;
        if (!test->after_or && !passes) continue;
        passes =
            !visit_operand(&test->left, (Trial){{left_fails, scratch}, test, .subject = subject});
    }
    return passes;
}

static bool slice_has(JsonSlice slice, int64_t index, int64_t length) {
    int64_t from = slice.from < 0 ? MAX(slice.from + length, 0) : slice.from;
    int64_t to = slice.to < 0 ? slice.to + length : slice.to;
    return index >= from && index < to && (slice.stride == 1 || (index - from) % slice.stride == 0);
}

bool json_selects(const JsonSelector *step, const JsonPlace *member, size_t length,
                  Builder *scratch) {
    bool is_property = member->key.text.len;
    switch (step->kind) {
    case SELECT_PROPERTIES: return is_property || step->recursive;
    case SELECT_FILTER:
        return (!is_property || step->recursive) && passes_filter(step, member, scratch);
    case SELECT_NAMES:
        EACH (name, step->names) {
            JsonValue key = member->key;
            Str spelled = key.escaped ? json_unquote(scratch, key) : json_bare(key);
            if (is_property && str_equal(spelled, *name)) return true;
        }
        return false;
    default:
        EACH (slice, step->slices) {
            if (!is_property && slice_has(*slice, (int64_t)member->index, (int64_t)length))
                return true;
        }
        return false;
    }
}

static size_t count_members(JsonValue container) {
    JsonMembers members = json_members(container.text);
    for (JsonValue key, value; json_next(&members, &key, &value);) continue;
    return members.level.count;
}

static bool search_members(const JsonQuery *query, size_t first, const JsonPlace *from,
                           JsonVisitor *v) {
    if (!json_is_container(from->value)) return true;
    const JsonSelector *step = &query->steps.items[first];
    size_t length = step->from_end ? count_members(from->value) : 0;
    JsonMembers members = json_members(from->value.text);
    for (JsonPlace member = {.parent = from}; json_next(&members, &member.key, &member.value);
         member.index++) {
        if (json_selects(step, &member, length, v->scratch))
            TRY(json_query_run(query, first + 1, &member, v));
        if (step->recursive) TRY(search_members(query, first, &member, v));
    }
    return true;
}

bool json_query_run(const JsonQuery *query, size_t first, const JsonPlace *from, JsonVisitor *v) {
    if (first == query->steps.count) return v->visit(v, from);
    const JsonSelector *step = &query->steps.items[first];
    // Newtonsoft's `..*` includes the value that it starts from.
    if (step->recursive && step->kind == SELECT_PROPERTIES)
        TRY(json_query_run(query, first + 1, from, v));
    return search_members(query, first, from, v);
}

bool json_name_is_odd(Str name) {
    static const bool odd[256] = {['.'] = 1, [' '] = 1, ['['] = 1, [']'] = 1, ['('] = 1, [')'] = 1};
    bool found = false;
    for (size_t i = 0; i < name.len; i++) found |= odd[(uint8_t)name.ptr[i]];
    return found;
}

void json_add_path(Builder *out, const JsonPlace *place, Builder *scratch) {
    if (!place->parent) return;
    json_add_path(out, place->parent, scratch);
    if (!place->key.text.len) {
        char text[FORMAT_BYTES + 2] = "[", *end = format_integer(text + 1, place->index);
        *end++ = ']';
        builder_add(out, (Str){text, (size_t)(end - text)});
        return;
    }
    Str name = json_unquote(scratch, place->key);
    bool odd = json_name_is_odd(name);
    if (odd || place->parent->parent) builder_add(out, odd ? STR("['") : STR("."));
    builder_add(out, name);
    if (odd) builder_add(out, STR("']"));
}
