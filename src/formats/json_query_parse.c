// Parses a JSONPath.
#include "convert/parse.h"
#include "formats/json_query.h"

enum { MOST_STEPS = 100 };

typedef struct {
    Arena *arena;
    JsonScanner s;
    int steps;
    const char *missing;  // What Newtonsoft has and tarn lacks, if that is why it failed.
} PathParser;

static bool take(PathParser *p, const char *mark) {
    TRY(str_starts_with((Str){p->s.at, (size_t)(p->s.end - p->s.at)}, str_from(mark)));
    p->s.at += strlen(mark);
    return true;
}

static bool take_spaced(PathParser *p, const char *mark) {
    json_peek(&p->s);
    return take(p, mark);
}

static bool at_one_of(const PathParser *p, const char *bytes) {
    return p->s.at < p->s.end && *p->s.at && strchr(bytes, *p->s.at);
}

static bool lack(PathParser *p, const char *what) {
    p->missing = what;
    return false;
}

// Leaves `out` alone if there is none.
static bool take_integer(PathParser *p, int64_t *out) {
    json_peek(&p->s);
    const char *start = p->s.at;
    while (at_one_of(p, "-0123456789")) p->s.at++;
    Int128 n;
    if (parse_integer((Str){start, (size_t)(p->s.at - start)}, TYPE(INT32), &n)) {
        p->s.at = start;
        return false;
    }
    *out = (int64_t)n;
    return true;
}

// slice = "*" | integer | [integer] ":" [integer] [":" [integer]]
static bool parse_slice(PathParser *p, JsonSelector *step) {
    JsonSlice *slice = PUSH(p->arena, &step->slices);
    *slice = (JsonSlice){0, INT64_MAX, 1};
    if (take_spaced(p, "*")) return true;
    bool has_start = take_integer(p, &slice->from);
    if (take_spaced(p, ":")) {
        take_integer(p, &slice->to);
        if (take_spaced(p, ":")) take_integer(p, &slice->stride);
    } else {
        TRY(has_start);
        if (slice->from != -1) slice->to = slice->from + 1;
    }
    step->from_end |= slice->from < 0 || slice->to < 0;
    return slice->stride < 0 ? lack(p, "a slice that runs backwards") : slice->stride > 0;
}

static bool parse_steps(PathParser *p, const char *enders, JsonQuery *out);

// operand = "@" steps | literal
static bool parse_operand(PathParser *p, JsonOperand *out) {
    if (take_spaced(p, "$")) return lack(p, "$ inside a filter");
    if (take(p, "@")) return parse_steps(p, ".[]() =!<>&|", &out->path);
    return json_take_value(&p->s, 0, &out->literal) && !json_is_container(out->literal);
}

// test = operand [comparison operand]
static bool parse_test(PathParser *p, JsonTest *out) {
    static const struct {
        const char *mark;
        int orders;
    } comparisons[] = {{"==", ORDER_EQUAL},
                       {"!=", ~ORDER_EQUAL},
                       {"<>", ~ORDER_EQUAL},
                       {"<=", ORDER_LESS | ORDER_EQUAL},
                       {">=", ORDER_GREATER | ORDER_EQUAL},
                       {"<", ORDER_LESS},
                       {">", ORDER_GREATER}};
    TRY(parse_operand(p, &out->left));
    if (take_spaced(p, "=~")) return lack(p, "the operator =~");
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!take(p, comparisons[i].mark)) continue;
        out->orders = comparisons[i].orders;
        return parse_operand(p, &out->right);
    }
    return true;
}

// filter = "(" test { ("&&" | "||") test } ")"
static bool parse_filter(PathParser *p, JsonSelector *step) {
    step->kind = SELECT_FILTER;
    TRY(take_spaced(p, "("));
    bool after_or = false;
    do {
        JsonTest test = {.after_or = after_or};
        TRY(parse_test(p, &test));
        APPEND(p->arena, &step->tests, test);
    } while ((after_or = take_spaced(p, "||")) || take(p, "&&"));
    return take(p, ")");
}

// brackets = "?" filter | string { "," string } | slice { "," slice }
static bool parse_brackets(PathParser *p, JsonSelector *step) {
    if (take_spaced(p, "?")) return parse_filter(p, step);
    step->kind = at_one_of(p, "'\"") ? SELECT_NAMES : SELECT_SLICES;
    do {
        JsonValue name;
        if (step->kind == SELECT_SLICES) {
            TRY(parse_slice(p, step));
        } else {
            TRY(json_take_value(&p->s, 0, &name) && name.kind == JSON_KIND_STRING);
            APPEND(p->arena, &step->names, json_unquote(&(Builder){.arena = p->arena}, name));
        }
    } while (take_spaced(p, ","));
    return true;
}

// step = "[" brackets "]" | "*" | name
static bool parse_step(PathParser *p, const char *enders, JsonQuery *query, bool recursive) {
    if (++p->steps > MOST_STEPS) return lack(p, "a length of more than 100 steps");
    JsonSelector step = {.recursive = recursive};
    if (take(p, "[")) {
        TRY(parse_brackets(p, &step) && take_spaced(p, "]"));
    } else {
        Str name = {p->s.at, 0};
        for (; p->s.at < p->s.end && !at_one_of(p, enders); p->s.at++) name.len++;
        TRY(name.len);
        step.kind = str_is(name, "*") ? SELECT_PROPERTIES : SELECT_NAMES;
        APPEND(p->arena, &step.names, name);
    }
    APPEND(p->arena, &query->steps, step);
    return true;
}

// steps = { ["." | ".."] step }
static bool parse_steps(PathParser *p, const char *enders, JsonQuery *out) {
    while (at_one_of(p, ".[")) {
        bool recursive = take(p, "..");
        if (!recursive) take(p, ".");
        TRY(parse_step(p, enders, out, recursive));
    }
    return true;
}

// path = ["$" | name] steps
static bool parse_path(PathParser *p, JsonQuery *out) {
    static const char enders[] = ".[]() ";
    const char *start = p->s.at;
    if (take(p, "$") && p->s.at < p->s.end && !at_one_of(p, ".[")) p->s.at = start;
    if (p->s.at < p->s.end && !at_one_of(p, ".[")) TRY(parse_step(p, enders, out, false));
    return parse_steps(p, enders, out) && p->s.at == p->s.end;
}

bool json_query_parse(Arena *arena, Str text, JsonQuery *out, Diag *diag) {
    *out = (JsonQuery){.text = text};
    if (!text.len) return true;
    PathParser p = {arena, .s = json_scanner(trim_blanks(text), true)};
    if (parse_path(&p, out)) return true;
    if (p.missing) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                    "tarn does not support %s, as in the JSON path %s", p.missing,
                    diag_show(text).text);
    }
    diag_set(diag, E_BAD_JSON_PATH, NOWHERE, "cannot read the JSON path %s, at character %zu",
             diag_show(text).text, (size_t)(p.s.at - text.ptr) + 1);
    diag_hint(diag, "Write it as in $.orders[*].lines[?(@.count > 1)]['unit price'].");
    return false;
}
