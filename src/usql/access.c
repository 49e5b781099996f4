// Chains such as `T.name?.Split(',')[0]` and `System.Math.Abs(x)`: finds the column, variable or
// class that a chain starts with, and applies the remaining steps to it.
#include "usql/classes.h"
#include "usql/collections/collections.h"
#include "usql/documents/documents.h"
#include "usql/rows.h"

// db.schema.table.column, and Microsoft.Analytics.Samples.Formats.Json.JsonFunctions
enum { MOST_COLUMN_PARTS = 4, MOST_CLASS_PARTS = 6 };

typedef struct {
    LIST(const Node *) steps;  // The root, then each member, call and index from left to right.
    size_t next;
    const Expr *value;  // So far; null while it is just the class `owner`.
    ClassId owner;
    Exprs stops;  // For each `?.`, the test that makes the whole chain null.
} Chain;

static void add_steps(Arena *arena, Chain *chain, const Node *node) {
    if (node->kind == NODE_MEMBER || node->kind == NODE_CALL || node->kind == NODE_INDEX) {
        add_steps(arena, chain, node->operands.items[0]);
    }
    APPEND(arena, &chain->steps, node);
}

static bool step_is(const Chain *chain, size_t index, NodeKind kind) {
    return index < chain->steps.count && chain->steps.items[index]->kind == kind;
}

// The dotted name that the chain starts with, short of a method's name.
static Names leading_names(Arena *arena, const Chain *chain) {
    Names names = {0};
    APPEND(arena, &names, chain->steps.items[0]->name);
    for (size_t i = 1; step_is(chain, i, NODE_MEMBER) && !step_is(chain, i + 1, NODE_CALL); i++) {
        if (chain->steps.items[i]->conditional) break;
        APPEND(arena, &names, chain->steps.items[i]->name);
    }
    return names;
}

static Names first_names(Names names, size_t count) {
    return (Names){names.items, MIN(count, names.count), 0};
}

static Str join_names(Arena *arena, Names names) {
    Builder text = {.arena = arena};
    EACH (name, names) {
        if (name != names.items) builder_char(&text, '.');
        builder_add(&text, name->text);
    }
    return builder_str(&text);
}

static Str first_part(Str name) {
    const char *dot = memchr(name.ptr, '.', name.len);
    return (Str){name.ptr, dot ? (size_t)(dot - name.ptr) : name.len};
}

Str without_alias(const Site *at, Str name) {
    Str first = first_part(name);
    EACH (using, at->typer->usings) {
        if (!str_equal(using->alias, first)) continue;
        return str_format(at->arena, "%.*s%.*s", STR_ARG(using->name),
                          STR_ARG(str_slice(name, first.len, name.len)));
    }
    return name;
}

bool refuse_code(const Site *at, Str name) {
    Str first = first_part(name), rest = str_slice(name, MIN(first.len + 1, name.len), name.len);
    bool has_namespace = first_part(rest).len < rest.len;
    diag_set(at->diag, E_UNSUPPORTED, at->pos,
             has_namespace && !is_missing_type(first)
                 ? "tarn does not support user code (the member '%.*s') yet"
                 : "tarn does not support %.*s yet",
             STR_ARG(name));
    diag_hint(at->diag,
              "tarn runs no .NET assemblies; docs/usql/expressions.md lists what is built in.");
    return false;
}

static bool is_member(Str name) { return is_instance_member(name) || is_collection_member(name); }

// A name that is no column and no class is a misspelt column, unless it looks like code.
static bool refuse_names(const Site *at, Chain *chain, Names names) {
    Str first = names.items[0].text;
    bool is_code = names.count < chain->steps.count || names.count > 1;
    is_code &= is_missing_type(first) || !str_equal(without_alias(at, first), first);
    // Namespace.Class.Member, unless it starts with an alias or goes on with a column.
    is_code |= names.count > 1 && chain->steps.count > 2 &&
               !at->typer->is_source(at->typer, first) &&
               !at->typer->is_column(at->typer, (Names){names.items + 1, 1, 0});
    if (step_is(chain, names.count, NODE_MEMBER) && step_is(chain, names.count + 1, NODE_CALL)) {
        Name method = chain->steps.items[names.count]->name;
        is_code |= !is_member(method.text);
        if (is_code) APPEND(at->arena, &names, method);
    }
    if (is_code) return refuse_code(at, without_alias(at, join_names(at->arena, names)));
    while (names.count > 2 && is_member(names.items[names.count - 1].text)) names.count--;
    chain->next = names.count;
    return at->typer->column(at->typer, names, &chain->value);
}

// As in C#, a column named like a class does not hide its static members: DateTime.Parse(DateTime).
static bool starts_at_class(const Chain *chain) {
    return step_is(chain, 1, NODE_MEMBER) && class_find(chain->steps.items[0]->name.text) &&
           !is_member(chain->steps.items[1]->name.text);
}

static bool start_at_variable(const Site *at, Chain *chain, Names names) {
    Name name = names.items[0];
    chain->next = 1;
    if (str_is(name.text, JOB_INFO)) {
        if (names.count == 1)
            return REFUSE(at, E_TYPE_MISMATCH, JOB_INFO " needs a property, such as .Id");
        bool is_group = words_contain("Account Submit", names.items[1].text, false);
        chain->next = MIN(names.count, is_group ? 3U : 2U);
        name.text = join_names(at->arena, first_names(names, chain->next));
    }
    return at->typer->variable(at->typer, name, &chain->value);
}

static bool start_at_name(const Site *at, Chain *chain) {
    Typer *t = at->typer;
    Names names = leading_names(at->arena, chain);
    for (chain->next = MIN(names.count, MOST_COLUMN_PARTS); chain->next; chain->next--) {
        Names column = first_names(names, chain->next);
        if (chain->next == 1 && starts_at_class(chain)) break;
        if (t->is_column(t, column)) return t->column(t, column, &chain->value);
    }
    if (step_is(chain, 0, NODE_VARIABLE)) return start_at_variable(at, chain, names);
    chain->next = 1;
    size_t most = MIN(names.count, MOST_CLASS_PARTS);
    for (; chain->next <= most && step_is(chain, chain->next, NODE_MEMBER); chain->next++) {
        Str name = join_names(at->arena, first_names(names, chain->next));
        chain->owner = class_find(without_alias(at, name));
        if (chain->owner) return true;
        if (!step_is(chain, chain->next + 1, NODE_CALL)) continue;
        const Node *call = chain->steps.items[chain->next + 1];
        if (is_document_class(at, name)) {
            chain->next += 2;
            return type_document_call(at, name, call, &chain->value);
        }
        bool is_binds =
            words_contain("FILE PARTITION File System.IO.File", without_alias(at, name), false);
        if (!is_binds && !is_collection_class(short_name(at, name))) continue;
        chain->next += 2;
        if (!is_binds) return type_collection_static(at, short_name(at, name), call, &chain->value);
        if (t->call) TRY(t->call(t, call, &chain->value));
        if (chain->value) return true;
        break;
    }
    return refuse_names(at, chain, names);
}

static bool start_chain(const Site *at, Chain *chain) {
    const Node *root = chain->steps.items[0];
    Site there = site_at(at, root->pos);
    if (root->kind == NODE_NAME) chain->value = frame_find(at, root->name.text);
    if (chain->value) {
        chain->next = 1;
        return true;
    }
    if (root->kind == NODE_NAME && step_is(chain, 1, NODE_CALL)) {
        chain->next = 2;
        // The static methods of Object need no class before them.
        if (words_contain("Equals ReferenceEquals", root->name.text, false)) {
            Access access = {CS_ROOT, .name = root->name.text, .called = true};
            return type_operands(&there, chain->steps.items[1], 1, &access.args) &&
                   type_member(&there, &access, &chain->value);
        }
        return type_bare_call(&there, chain->steps.items[1], &chain->value);
    }
    if (root->kind != NODE_NAME && root->kind != NODE_VARIABLE) {
        chain->next = 1;
        return type_node(at, root, &chain->value);
    }
    TRY(start_at_name(&there, chain));
    if (chain->value) chain->value = to_csharp(&there, chain->value);
    return true;
}

static bool stop_at_null(const Site *at, Chain *chain) {
    TRY(check_repeatable(at, chain->value));
    APPEND(at->arena, &chain->stops, expr_is_null(at->arena, chain->value));
    if (!type_is_reference(chain->value->type)) chain->value = unwrap(at, chain->value);
    return true;
}

// A class's row for a method such as TryParse lacks the `out`, and gives null for false.
static bool type_class_step(const Site *at, Access *access, const Node *step, const Expr **out) {
    if (has_evaluator(access, step)) return type_evaluator(at, *access, step, out);
    Node plain = *step;
    const Node *last = step->operands.items[step->operands.count - 1];
    bool tries = str_starts_with(access->name, STR("Try")) && access->called;
    if (tries && last->kind == NODE_OUT) plain.operands.count--;
    TRY(type_operands(at, &plain, 1, &access->args));
    TRY(type_member(at, access, out));
    if (!tries) return true;
    return last->kind == NODE_OUT
               ? type_out(at, last, *out, out)
               : REFUSE(at, E_TYPE_MISMATCH, "%.*s takes `out name` last", STR_ARG(access->name));
}

// The chain's value so far, or null if a `?.` met one.
static void end_stops(const Site *at, Chain *chain) {
    if (!chain->stops.count) return;
    assert(chain->value);
    Value null = value_null(chain->value->type);
    const Expr *stopped = expr_logic(at->arena, EXPR_OR, chain->stops);
    Exprs args = EXPRS(at->arena, stopped, site_constant(at, null), chain->value);
    chain->value = expr_case(at->arena, null.type, args, at->pos);
    chain->stops = (Exprs){0};
}

// A Random is only its seed, so a second call on one would repeat the first.
static bool check_is_fresh(const Site *at, const Access *access, const Node *receiver) {
    if (access->owner != CS_RANDOM || !str_starts_with(access->name, STR("Next")) ||
        receiver->kind == NODE_NEW)
        return true;
    diag_set(at->diag, E_UNSUPPORTED, at->pos, "tarn does not support a Random that is kept");
    diag_hint(at->diag, "Call it at once, as in new Random().Next() or new Random(id).Next().");
    return false;
}

static bool take_step(const Site *outer, Chain *chain) {
    const Node *step = chain->steps.items[chain->next++];
    Site at = site_at(outer, step->kind == NODE_MEMBER ? step->name.pos : step->pos);
    if (step->kind == NODE_CALL) {
        Exprs args;
        return type_operands(&at, step, 1, &args) &&
               call_function(&at, chain->value, args, &chain->value);
    }
    if (step->conditional && chain->value) TRY(stop_at_null(&at, chain));
    Access access = {.owner = chain->value ? class_of(chain->value->type) : chain->owner,
                     .receiver = chain->value,
                     .name = step->kind == NODE_INDEX ? STR(INDEXER) : step->name.text};
    TRY(check_is_fresh(&at, &access, chain->steps.items[chain->next - 2]));
    if (step->kind == NODE_MEMBER && step_is(chain, chain->next, NODE_CALL)) {
        step = chain->steps.items[chain->next++];
    }
    access.called = step->kind != NODE_MEMBER;
    if (access.receiver) TRY(type_collection_step(&at, access.receiver, step, &chain->value));
    return chain->value || type_class_step(&at, &access, step, &chain->value);
}

bool type_access(const Site *at, const Node *node, const Expr **out) {
    Chain chain = {0};
    add_steps(at->arena, &chain, node);
    EACH (step, chain.steps) {
        bool is_windowed = (*step)->over || (*step)->within_group.count;
        if (is_windowed && (*step)->operands.items[0]->kind != NODE_NAME)
            return REFUSE(at, E_BAD_WINDOW, "only an aggregate or a window function takes OVER");
    }
    TRY(start_chain(at, &chain));
    while (chain.next < chain.steps.count) {
        if (chain.steps.items[chain.next - 1]->bracketed) end_stops(at, &chain);
        TRY(take_step(at, &chain));
    }
    end_stops(at, &chain);
    *out = chain.value;
    return true;
}

bool type_new(const Site *at, const Node *node, const Expr **out) {
    if (generic_kind(short_name(at, node->name.text))) return type_new_generic(at, node, out);
    Str name = without_alias(at, node->name.text);
    Access access = {.owner = class_find(name), .name = STR(CONSTRUCTOR), .called = true};
    if (!access.owner) return refuse_code(at, name);
    if (node->initializer) return REFUSE(at, E_UNSUPPORTED, "only a collection takes { ... }");
    return type_operands(at, node, 0, &access.args) && type_member(at, &access, out);
}
