// Lists a scan's files, less the folders and files whose names show that no row of theirs matters.
#include "bind/files/parquet.h"
#include "expr/compute.h"
#include "plan/passes.h"

// So many tests go to DuckDB together.
enum { TESTS_AT_ONCE = 256 };

typedef struct {
    PathSieve sieve;
    Arena *arena;
    const Rel *scan;
    Evaluator *evaluator;
    const Expr *demand;
} Pruner;

// A test of what the paths of one level of folders, or of the files, tell.
typedef struct {
    const Expr *test;
    Ints facts;
    Fields ends;  // Two for each fact: its least and its greatest value.
} Known;

// A test of `field` that holds if `e` holds for some value between the two ends. What cannot be
// put so stays as it is, and is then left out as unknown.
static const Expr *over_range(Arena *arena, const Expr *e, Field field, const Field ends[2]) {
    Exprs parts = {0};
    if (e->kind == EXPR_AND || e->kind == EXPR_OR) {
        EACH (arg, e->args) APPEND(arena, &parts, over_range(arena, *arg, field, ends));
        return expr_logic(arena, e->kind, parts);
    }
    if (e->kind != EXPR_IN && (e->kind != EXPR_COMPARE || e->op == OP_NOT_EQUAL)) return e;
    size_t side = e->kind == EXPR_COMPARE && e->args.items[0]->kind != EXPR_COLUMN;
    if (e->args.items[side]->kind != EXPR_COLUMN || e->args.items[side]->column != field.id)
        return e;
    const Expr *least = field_expr(arena, ends[0]), *most = field_expr(arena, ends[1]);
    if (e->kind == EXPR_COMPARE && e->op != OP_EQUAL) {
        bool is_below = (e->op == OP_LESS || e->op == OP_LESS_EQUAL) != side;
        Expr loose = *e;
        loose.args = exprs_from(arena, e->args.items, 2);
        loose.args.items[side] = is_below ? least : most;
        return expr_new(arena, loose);
    }
    EACH (other, e->args) {
        if (other == e->args.items + side) continue;
        Exprs within = EXPRS(arena, expr_compare(arena, OP_LESS_EQUAL, true, least, *other),
                             expr_compare(arena, OP_LESS_EQUAL, true, *other, most));
        APPEND(arena, &parts, expr_logic(arena, EXPR_AND, within));
    }
    return expr_logic(arena, EXPR_OR, parts);
}

static Known known_of(const Pruner *p, const Facts *facts, const FoundFile *found) {
    Known known = {.test = p->demand};
    for (size_t i = 0; i < p->scan->fields.count; i++) {
        ColumnOrigin origin = p->scan->files.set->input.origins[i];
        Field field = p->scan->fields.items[i], ends[2] = {field, field};
        if (origin.kind != FROM_FILE || !expr_reads(p->demand, (Fields){&field, 1, 1})) continue;
        Knowledge knowledge = fact_knowledge(facts, found, origin.index);
        if (!knowledge) continue;
        ends[1].id = FIRST_STORED_ID + 2 * (int)i;
        if (knowledge == KNOWN_IN_RANGE) {
            ends[0].id = ends[1].id + 1;
            known.test = over_range(p->arena, known.test, field, ends);
        }
        APPEND(p->arena, &known.facts, origin.index);
        for (int end = 0; end < 2; end++) APPEND(p->arena, &known.ends, ends[end]);
    }
    known.test = implied_demand(p->arena, known.test, known.ends);
    return known;
}

// A name that has no value of its column's type meets the tests of the other columns.
static const Expr *test_for(const Facts *facts, Known known, const FoundFile *found) {
    Arena *arena = facts->arena;
    Fields fields = {0};
    Exprs values = {0};
    for (size_t i = 0; i < known.facts.count; i++) {
        Value range[2];
        if (!fact_range(facts, found, known.facts.items[i], range)) continue;
        for (size_t end = 0; end < 2; end++) {
            APPEND(arena, &fields, known.ends.items[2 * i + end]);
            range[end].type = known.ends.items[2 * i].type;
            APPEND(arena, &values, expr_constant(arena, range[end], NOWHERE));
        }
    }
    const Expr *test =
        fields.count < known.ends.count ? implied_demand(arena, known.test, fields) : known.test;
    return test ? expr_substitute(arena, test, fields, values) : expr_bool(arena, true);
}

// A test that fails counts as true; the file's rows will tell whether that matters.
static void run_tests(const Pruner *p, Arena *arena, Exprs tests, Value *truths) {
    Diag ignored;
    if (tests.count > 1 && !expr_is_computable(tests.items[0]) &&
        p->evaluator->evaluate(p->evaluator, arena, tests, truths, &ignored))
        return;
    for (size_t i = 0; i < tests.count; i++) {
        const Expr *test = tests.items[i];
        bool ok = expr_is_computable(test)
                      ? expr_compute_value(arena, test, &truths[i], &ignored)
                      : p->evaluator->evaluate(p->evaluator, arena, EXPRS(arena, test), &truths[i],
                                               &ignored);
        if (!ok) truths[i] = value_integer(TYPE(BOOL), true);
    }
}

static void sift(PathSieve *sieve, FoundFiles *found) {
    Pruner *p = (Pruner *)sieve;
    const FileSet *set = p->scan->files.set;
    Diag ignored;
    Facts facts = {NULL, set->search.store, set->virtuals, &ignored};
    Known known = known_of(p, &facts, found->items);
    if (!known.test) return;
    facts.arena = arena_open(p->arena);
    Notes *notes = p->scan->notes;
    size_t kept = 0;
    for (size_t first = 0; first < found->count; first += TESTS_AT_ONCE) {
        Exprs tests = {0};
        Value truths[TESTS_AT_ONCE];
        for (size_t i = first; i < MIN(first + TESTS_AT_ONCE, found->count); i++)
            APPEND(facts.arena, &tests, test_for(&facts, known, &found->items[i]));
        run_tests(p, facts.arena, tests, truths);
        for (size_t i = 0; i < tests.count; i++) {
            FoundFile each = found->items[first + i];
            if (!truths[i].null && truths[i].integer) {
                found->items[kept++] = each;
            } else {
                ++*(each.is_folder ? &notes->skipped_folders : &notes->skipped_files);
            }
        }
        arena_reset(facts.arena);
    }
    found->count = kept;
    arena_close(facts.arena);
}

static bool list_scan(Pruner *p, ListedFiles *list, Diag *diag) {
    const FileSet *set = p->scan->files.set;
    Search search = set->search;
    search.sieve = p->demand ? &p->sieve : NULL;
    FoundFiles found;
    TRY(find_files(p->arena, search, set->patterns, &found, diag) &&
        describe_files(&(Facts){p->arena, search.store, set->virtuals, diag}, found, &list->files));
    bool dropped_any = p->scan->notes->skipped_files || p->scan->notes->skipped_folders;
    const FilePattern *first = set->patterns.items;
    if (!list->files.count && !dropped_any && (first->is_set || first->wildcards)) {
        runtime_warn(set->runtime, "no file matches %s",
                     diag_show(pattern_text(p->arena, first)).text);
    }
    return p->scan->files.format != FORMAT_PARQUET ||
           group_parquet_files(p->arena, p->scan, p->scan->notes->live, list, diag);
}

void eliminate_files(Arena *arena, Rel *scan, Evaluator *evaluator) {
    if (!scan->files.set->patterns.count) return;
    Pruner pruner = {{sift}, arena, scan, evaluator, .demand = demand_of(arena, scan)};
    ListedFiles *list = NEW(arena, ListedFiles);
    Diag diag;
    if (!list_scan(&pruner, list, &diag)) list->failure = CLONE(arena, diag);
    scan->files.list = list;
}
