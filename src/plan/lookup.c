#include "plan/lookup.h"

#include "expr/compute.h"
#include "plan/bounds.h"
#include "table/writer.h"

// Past these, DuckDB's threads make up for its slow start.
enum { MOST_TESTED_ROWS = 1 << 20, MOST_FILES = 64 };

static bool key_has(Key key, size_t count, int place) {
    for (size_t i = 0; i < MIN(key.count, count); i++) {
        if (key.items[i].column == place) return true;
    }
    return false;
}

static bool is_cheap(const Rel *scan, const KeyLookup *lookup) {
    const Layout *layout = &scan->table->layout;
    bool is_sorted = key_has(layout->clustered, 1, lookup->place);
    TRY(is_sorted || key_has(layout->distribution_key, SIZE_MAX, lookup->place));
    TRY(!ints_contain(layout->partition_columns, lookup->place));
    return scan->notes->scan.rows <= MOST_TESTED_ROWS || (is_sorted && lookup->has_bounds);
}

static bool take_equality(const Rel *scan, const Expr *key, const Expr *wanted, KeyLookup *out) {
    TRY(wanted->kind == EXPR_CONSTANT && !wanted->value.null && !type_is_real(key->type));
    const Expr *column = expr_hashed_column(key, scan->fields);
    TRY(column && !key->can_fail && expr_is_computable(key));
    TypeKind kind = column->type.kind;
    *out = (KeyLookup){fields_find(scan->fields, column->column), key, wanted->value,
                       kind == TYPE_INT32 || kind == TYPE_INT64 || kind == TYPE_DATE};
    return is_cheap(scan, out);
}

static bool find_equality(const Rel *scan, const Expr *test, KeyLookup *out) {
    const Expr **args = test->args.items;
    if (test->kind == EXPR_COMPARE && test->op == OP_EQUAL)
        return take_equality(scan, args[0], args[1], out) ||
               take_equality(scan, args[1], args[0], out);
    for (size_t i = 0; test->kind == EXPR_AND && i < test->args.count; i++) {
        if (find_equality(scan, args[i], out)) return true;
    }
    return false;
}

bool is_small_inquiry(const Rel *scan, const Pipeline *pipeline) {
    EACH (tap, pipeline->taps) {
        EACH (outlet, tap->outlets)
            TRY(outlet->write && outlet->write->kind == WRITE_RESULT && outlet->write->sink);
    }
    return scan->notes->scan.files.count == 1 &&
           scan->notes->scan.files.items[0].file->rows <= BATCH_ROWS;
}

bool find_lookup(const Rel *scan, KeyLookup *out) {
    const Notes *notes = scan->notes;
    TRY(scan->kind == REL_TABLE && !scan->numbers_rows && is_flat(scan->table));
    TRY(!notes->all_demanded && notes->demands.count == 1);
    TRY(notes->scan.files.count && notes->scan.files.count <= MOST_FILES);
    // A lookup finds its own way in a file, and so would not keep to a vertex's share of one.
    EACH (kept, notes->scan.files)
        TRY(is_own_file(kept->file) && !(notes->scan.is_share && kept->ranges.count));
    return find_equality(scan, notes->demands.items[0], out);
}
