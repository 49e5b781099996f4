// Lists a scan's files, less the folders and files whose names show that no row of theirs matters.
#include "bind/files/parquet.h"
#include "expr/compute.h"
#include "plan/passes.h"

typedef struct {
    Sieve sieve;
    Arena *arena;
    const Rel *scan;
    Evaluator *evaluator;
    const Expr *demand;
} Pruner;

// The fields that have one value in all the rows of a file, or below a folder.
typedef struct {
    Fields fields;
    Ints facts;
} Known;

static Known known_of(const Pruner *p, const FoundFile *found) {
    Known known = {0};
    for (size_t i = 0; i < p->scan->fields.count; i++) {
        ColumnOrigin origin = p->scan->files.set->input.origins[i];
        int part = origin.index - FACT_FIRST_PART;
        if (origin.kind != FROM_FILE ||
            (found->is_folder && (part < 0 || part >= (int)found->parts.count)))
            continue;
        APPEND(p->arena, &known.fields, p->scan->fields.items[i]);
        APPEND(p->arena, &known.facts, origin.index);
    }
    return known;
}

// A name for which the test fails is kept; its rows will tell whether that matters.
static bool may_matter(const Pruner *p, Arena *arena, const Expr *test, Known known,
                       const FoundFile *found) {
    Exprs values = {0};
    for (size_t i = 0; i < known.facts.count; i++) {
        Str fact = file_fact(arena, found, known.facts.items[i]);
        APPEND(arena, &values,
               expr_constant(arena, value_text(known.fields.items[i].type, fact), NOWHERE));
    }
    test = expr_substitute(arena, test, known.fields, values);
    Value truth;
    Diag ignored;
    bool ok =
        expr_is_computable(test)
            ? expr_compute_value(arena, test, &truth, &ignored)
            : p->evaluator->evaluate(p->evaluator, arena, EXPRS(arena, test), &truth, &ignored);
    return !ok || (!truth.null && truth.integer);
}

static void sift(Sieve *sieve, FoundFiles *found) {
    const Pruner *p = (Pruner *)sieve;
    Known known = known_of(p, found->items);
    const Expr *test = implied_demand(p->arena, p->demand, known.fields);
    if (!test) return;
    Arena *scratch = arena_open(p->arena);
    size_t kept = 0;
    EACH (entry, *found) {
        if (may_matter(p, scratch, test, known, entry)) found->items[kept++] = *entry;
        arena_reset(scratch);
    }
    found->count = kept;
    arena_close(scratch);
}

void eliminate_files(Arena *arena, Rel *scan, Evaluator *evaluator) {
    const FileSet *set = scan->files.set;
    if (!set->patterns.count) return;
    Pruner pruner = {{sift}, arena, scan, evaluator, demand_of(arena, scan)};
    Search search = set->search;
    search.sieve = &pruner.sieve;
    ListedFiles *list = NEW(arena, ListedFiles);
    Diag diag;
    if (!list_files(arena, search, set->patterns, &list->files, &diag) ||
        (scan->files.format == FORMAT_PARQUET &&
         !group_parquet_files(arena, scan, scan->notes->live, list, &diag)))
        list->failure = CLONE(arena, diag);
    scan->files.list = list;
}
