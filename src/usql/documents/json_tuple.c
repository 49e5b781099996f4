// JsonTuple: a map from the path of each value to the value.
#include "base/pack.h"
#include "formats/json_memo.h"
#include "formats/json_query.h"
#include "formats/json_values.h"
#include "usql/documents/documents.h"
#include "usql/kernels.h"

typedef struct {
    JsonVisitor visitor;
    Call *call;
    Type element;
    JsonConverter converter;
    Builder path, scratch;
    Packer map;
} Tupler;

static void start_tupler(Tupler *t, Call *call, Type element) {
    *t = (Tupler){.visitor.scratch = &t->scratch,
                  .call = call,
                  .element = element,
                  .converter = json_converter(call->arena, call->arena),
                  .path.arena = call->arena,
                  .scratch.arena = call->arena};
}

// After the document's one value, which was read if `ok`.
SPECIALIZED bool check_end(Call *call, Str text, JsonScanner *s, bool ok) {
    if (ok && !json_peek(s) && s->at == s->end) return true;
    JSON_ON_COPY(s, json_fail(&copy, call->diag));
    diag_hint(call->diag, "JsonTuple was given %s.", diag_show(text).text);
    return false;
}

// Checks the whole text in one pass, and visits its members if there is a visitor.
static bool scan_document(Call *call, Str text, JsonPlace *root, JsonVisitor *visitor) {
    JsonScanner s = json_scanner(text.len ? text : STR("{}"), true);
    JsonLevel level;
    if (!visitor || !json_enter(&s, &level))
        return check_end(call, text, &s, json_take_value(&s, 0, &root->value));
    JsonPlace member = {.parent = root};
    JsonArrival arrival;
    for (; (arrival = json_to_member(&s, &level, &member.key)) == JSON_AT_VALUE &&
           json_take_value(&s, 1, &member.value);
         member.index++)
        TRY(visitor->visit(visitor, &member));
    return check_end(call, text, &s, arrival == JSON_AT_END);
}

static Str path_of(Tupler *t, const JsonPlace *place) {
    Str name = json_bare(place->key);
    if (name.len && !place->parent->parent && !place->key.escaped && !json_name_is_odd(name))
        return name;
    t->path.len = 0;
    json_add_path(&t->path, place, &t->scratch);
    return builder_str(&t->path);
}

static bool add_entry(JsonVisitor *visitor, const JsonPlace *place) {
    Tupler *t = (Tupler *)visitor;
    if (t->element.kind == TYPE_STRING && place->value.kind != JSON_KIND_NULL) {
        Str text = json_as_string(&t->converter, &place->value);
        packer_add_pair(&t->map, path_of(t, place), text);
        return true;
    }
    Value value;
    Int128 room;
    TRY(json_convert(&t->converter, place->value, t->element, &value, t->call->diag));
    packer_add_pair(&t->map, path_of(t, place), value_item(&value, &room));
    return true;
}

typedef LIST(JsonQuery) JsonQueries;

typedef struct {
    JsonVisitor visitor;
    Tupler *tupler;
    const JsonQuery *query;
} Follower;

static bool follow_member(JsonVisitor *visitor, const JsonPlace *member) {
    const Follower *f = (Follower *)visitor;
    return !json_selects(f->query->steps.items, member, 0, visitor->scratch) ||
           json_query_run(f->query, 1, member, &f->tupler->visitor);
}

// One path that starts with a name is followed while the text is checked. A mistake in the text
// still counts before a value that does not convert.
static bool follow_name(Tupler *t, Str text, const JsonQuery *query) {
    Follower follower = {{follow_member, &t->scratch}, t, query};
    JsonPlace root = {0};
    if (scan_document(t->call, text, &root, &follower.visitor)) return true;
    scan_document(t->call, text, &root, NULL);
    return false;
}

// No path, or an empty one, stands for the members.
static bool add_entries(Tupler *t, Str text, JsonQueries queries) {
    JsonPlace root = {0};
    if (!queries.count) return scan_document(t->call, text, &root, &t->visitor);
    const JsonSelector *first = queries.items->steps.items;
    if (queries.count == 1 && first && first->kind == SELECT_NAMES && !first->recursive)
        return follow_name(t, text, queries.items);
    TRY(scan_document(t->call, text, &root, NULL));
    EACH (query, queries) {
        TRY(query->text.len ? json_query_run(query, 0, &root, &t->visitor)
                            : add_entries(t, text, (JsonQueries){0}));
    }
    return true;
}

static bool tuple_kernel(Call *call) {
    Tupler t;
    start_tupler(&t, call, shape_part(sequence_element(call->result.type), 1));
    t.visitor.visit = add_entry;
    t.map = packer_new(call->arena, call->result.type);
    Strs paths = {0};
    JsonQueries queries = {0};
    EACH_ROW (row, call) {
        if (read_paths(call, row, &paths)) {
            queries.count = 0;
            EACH (path, paths)
                TRY(json_query_parse(call->arena, *path, PUSH(call->arena, &queries), call->diag));
        }
        TRY(add_entries(&t, call_text_or_empty(call, 0, row), queries) &&
            call_take_pack(call, row, &t.map));
    }
    return true;
}

static const Function json_tuple = {"JsonTuple", .kernel = tuple_kernel, .sees_null = true};

bool type_json_tuple(const Site *at, Type element, Exprs args, const Expr **out) {
    if (!json_converts_to(element)) {
        return REFUSE(at, E_TYPE_MISMATCH, "JsonTuple cannot give a %s",
                      csharp_name(at->arena, element));
    }
    EACH (arg, args) {
        JsonQuery query;
        if (arg == args.items || (*arg)->kind != EXPR_CONSTANT || (*arg)->value.null ||
            (*arg)->type.kind != TYPE_STRING)
            continue;
        TRY(diag_at(at->diag, at->pos,
                    json_query_parse(at->arena, (*arg)->value.text, &query, at->diag)));
    }
    *out = site_call(at, &json_tuple, map_type(NULLABLE(STRING), element), args);
    return true;
}

typedef struct {
    Tupler tupler;
    Str key;
    JsonValue found;
    JsonMemo memo;
} Lookup;

static bool test_member(JsonVisitor *visitor, const JsonPlace *member) {
    Lookup *l = (Lookup *)visitor;
    if (str_equal(path_of(&l->tupler, member), l->key)) l->found = member->value;
    return true;
}

static int test_key(void *lookup, JsonValue key) {
    Lookup *l = lookup;
    JsonPlace root = {0}, member = {.key = key, .parent = &root};
    return str_equal(path_of(&l->tupler, &member), l->key) ? 0 : -1;
}

static bool look_up(Lookup *l, Str text, Str key) {
    if (!str_equal(key, l->key)) l->memo = (JsonMemo){0};
    l->key = key;
    l->found = (JsonValue){0};
    JsonScanner s = json_scanner(text, true);
    if (json_peek(&s) != '{')
        return scan_document(l->tupler.call, text, &(JsonPlace){0}, &l->tupler.visitor);
    return check_end(l->tupler.call, text, &s,
                     JSON_ON_COPY(&s, json_pick_values(&copy, &l->memo, test_key, l, &l->found)));
}

static bool lookup_kernel(Call *call) {
    Lookup l = {0};
    start_tupler(&l.tupler, call, NULLABLE(STRING));
    l.tupler.visitor.visit = test_member;
    EACH_ROW (row, call) {
        Value value;
        TRY(look_up(&l, call_text_or_empty(call, 0, row), call_text(call, 1, row)) &&
            json_convert(&l.tupler.converter, l.found, l.tupler.element, &value, call->diag));
        call_set_value(call, row, value);
    }
    return true;
}

const Expr *json_tuple_lookup(const Site *at, const Expr *map, const Expr *key) {
    static const Function lookup = {"JsonTuple", .kernel = lookup_kernel, .required = 2,
                                    .sees_null = true};
    // Any other element could fail to convert under another key.
    if (map->kind != EXPR_CALL || map->function != &json_tuple || map->args.count > 1 ||
        shape_part(sequence_element(map->type), 1).kind != TYPE_STRING)
        return NULL;
    return site_call(at, &lookup, NULLABLE(STRING), EXPRS(at->arena, map->args.items[0], key));
}
