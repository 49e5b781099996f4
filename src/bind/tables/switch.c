// Binds ALTER TABLE ... SWITCH, which hands files from one table to another. It touches rows only
// where another engine wrote a file across the partition's boundary.
#include "bind/tables/internal.h"
#include "convert/collation.h"

// A partition, or a whole table without ranges, with the files that may hold its rows.
typedef struct {
    const Table *table;
    Str name;
    RangeMap map;
    int partition;
    FileChoice inside, spanning;
} Side;

static bool bind_number(Binder *b, const Node *node, Pos pos, bool is_emptied, Side *side) {
    size_t count = range_count(&side->map.ranges);
    if (!node) {
        return count == 1 || FAIL(b->diag, E_SWITCH_NEEDS_NUMBER, pos,
                                  "%.*s is partitioned, so SWITCH needs a PARTITION number for it",
                                  STR_ARG(side->name));
    }
    Value number;
    TRY(bind_constant(b, node, NULLABLE(INT64), &number));
    // SQL Server ignores the number of a table without partitions. That must not cost rows.
    if (!side->map.ranges.partitioned && !is_emptied) return true;
    side->partition = (int)(number.integer - 1);
    if (!number.null && number.integer >= 1 && number.integer <= count) return true;
    Str text = number.null ? STR("NULL") : str_format(b->arena, "%lld", (long long)number.integer);
    diag_set(b->diag, E_NO_SUCH_PARTITION, node->pos, "%.*s has no partition %.*s",
             STR_ARG(side->name), STR_ARG(text));
    diag_hint(b->diag, "Its partitions are numbered from 1 to %zu.", count);
    return false;
}

static bool bind_side(Binder *b, Names name, const Node *number, bool is_emptied, Side *out) {
    const Table *table;
    Pos pos = name.items[0].pos;
    TRY(bind_subject(b, &(Statement){STATEMENT_SWITCH, .name = name}, &table) &&
        check_not_loaded(b, table, pos));
    *out = (Side){table, object_text(b->arena, table->name),
                  .map = range_map(b->arena, &table->layout.ranges)};
    if (table->layout.partition_columns.count) {
        return FAIL(
            b->diag, E_UNSUPPORTED, pos,
            "tarn does not support SWITCH for %.*s, which is partitioned by value, not by RANGE",
            STR_ARG(out->name));
    }
    TRY(bind_number(b, number, pos, is_emptied, out));
    EACH (file, table->files) {
        RangeSpan span = range_span(&out->map, table->columns, file);
        if (span.first > out->partition || span.last < out->partition) continue;
        APPEND(b->arena, span.first == span.last ? &out->inside : &out->spanning, file);
    }
    return true;
}

static bool columns_differ(Binder *b, ErrorCode code, const Side *from, const Side *to,
                           size_t place, Str ours, Str theirs) {
    diag_set(b->diag, code, NOWHERE,
             "cannot switch: column %zu, '%.*s', is %.*s in %.*s but %.*s in %.*s", place + 1,
             STR_ARG(from->table->columns.items[place].name), STR_ARG(ours), STR_ARG(from->name),
             STR_ARG(theirs), STR_ARG(to->name));
    if (code == E_SWITCH_NULLABILITY)
        diag_hint(b->diag, "In CREATE TABLE ... AS SELECT, ISNULL(x, constant) gives NOT NULL.");
    return false;
}

static bool check_column(Binder *b, const Side *from, const Side *to, size_t place) {
    Column ours = from->table->columns.items[place], theirs = to->table->columns.items[place];
    if (!str_equal_fold(ours.name, theirs.name)) {
        return FAIL(b->diag, E_SWITCH_COLUMN_NAME, NOWHERE,
                    "cannot switch: column %zu is '%.*s' in %.*s but '%.*s' in %.*s", place + 1,
                    STR_ARG(ours.name), STR_ARG(from->name), STR_ARG(theirs.name),
                    STR_ARG(to->name));
    }
    Type collated = ours.type;
    collated.collation = theirs.type.collation;
    if (collated.kind == TYPE_DECIMAL && !tsql_is_money(collated) && !tsql_is_money(theirs.type))
        collated.flavor = theirs.type.flavor;  // `numeric` is `decimal`.
    if (!type_same(collated, theirs.type)) {
        return columns_differ(b, E_SWITCH_TYPE, from, to, place,
                              b->language->type_name(b->arena, ours.type),
                              b->language->type_name(b->arena, theirs.type));
    }
    if (ours.type.collation != theirs.type.collation) {
        return columns_differ(b, E_SWITCH_COLLATION, from, to, place,
                              collation_name(b->arena, ours.type.collation),
                              collation_name(b->arena, theirs.type.collation));
    }
    const Str nullability[] = {STR("NOT NULL"), STR("NULL")};
    return ours.type.nullable == theirs.type.nullable ||
           columns_differ(b, E_SWITCH_NULLABILITY, from, to, place, nullability[ours.type.nullable],
                          nullability[theirs.type.nullable]);
}

static bool same_distribution(const Layout *a, const Layout *b) {
    Key a_key = a->distribution_key, b_key = b->distribution_key;
    TRY(a->distribution == b->distribution && a_key.count == b_key.count);
    for (size_t i = 0; i < a_key.count; i++) TRY(a_key.items[i].column == b_key.items[i].column);
    return true;
}

static bool check_alike(Binder *b, const Side *from, const Side *to) {
    Columns ours = from->table->columns, theirs = to->table->columns;
    if (str_equal(from->table->folder, to->table->folder))
        return FAIL(b->diag, E_SWITCH_TO_ITSELF, NOWHERE, "cannot switch %.*s to itself",
                    STR_ARG(from->name));
    if (ours.count != theirs.count) {
        return FAIL(b->diag, E_SWITCH_COLUMN_COUNT, NOWHERE,
                    "cannot switch: %.*s has %zu columns but %.*s has %zu", STR_ARG(from->name),
                    ours.count, STR_ARG(to->name), theirs.count);
    }
    for (size_t i = 0; i < ours.count; i++) TRY(check_column(b, from, to, i));
    const Ranges *a = &from->map.ranges, *c = &to->map.ranges;
    if (a->partitioned && c->partitioned && a->column != c->column) {
        return FAIL(b->diag, E_SWITCH_RANGE_COLUMN, NOWHERE,
                    "cannot switch: %.*s is partitioned by '%.*s' but %.*s by '%.*s'",
                    STR_ARG(from->name), STR_ARG(ours.items[a->column].name), STR_ARG(to->name),
                    STR_ARG(theirs.items[c->column].name));
    }
    if (same_distribution(&from->table->layout, &to->table->layout)) return true;
    diag_set(b->diag, E_SWITCH_DISTRIBUTION, NOWHERE,
             "cannot switch: the distribution of %.*s is not that of %.*s", STR_ARG(from->name),
             STR_ARG(to->name));
    diag_hint(b->diag, "Give both tables the same DISTRIBUTION.");
    return false;
}

// The rows of the side's spanning files that are, or are not, in its partition.
static Rel *spanning_rows(Binder *b, const Side *side, bool inside, Pos pos) {
    Rel *rows = scan_chosen(b, side->table, side->spanning, pos);
    return filter_by_range(b, rows, &side->map, side->partition, inside);
}

// Counts the side's rows by the partitions of `map`.
static bool count_side(Binder *b, const Side *side, const RangeMap *map, Pos pos, int64_t **out) {
    *out = NEW_ARRAY(b->arena, int64_t, range_count(&map->ranges));
    return count_files_by_range(b, side->table, side->inside, map, *out) &&
           (!side->spanning.count ||
            count_rows_by_range(b, spanning_rows(b, side, true, pos), map, *out));
}

static bool check_empty(Binder *b, const Side *to, Pos pos) {
    int64_t *counts;
    TRY(count_side(b, to, &(RangeMap){0}, pos, &counts));
    if (!counts[0]) return true;
    if (to->map.ranges.partitioned) {
        diag_set(b->diag, E_SWITCH_FULL_PARTITION, pos,
                 "cannot switch: partition %d of %.*s is not empty", to->partition + 1,
                 STR_ARG(to->name));
    } else {
        diag_set(b->diag, E_SWITCH_FULL_TABLE, pos, "cannot switch: %.*s is not empty",
                 STR_ARG(to->name));
    }
    diag_hint(b->diag, "Switch its rows out first, or add WITH (TRUNCATE_TARGET = ON).");
    return false;
}

static bool check_fit(Binder *b, const Side *from, const Side *to, Pos pos) {
    int count = (int)range_count(&to->map.ranges);
    int64_t *counts;
    if (count == 1) return true;
    TRY(count_side(b, from, &to->map, pos, &counts));
    for (int i = 0; i < count; i++) {
        if (i == to->partition || !counts[i]) continue;
        return FAIL(b->diag,
                    from->map.ranges.partitioned ? E_SWITCH_OUTSIDE_RANGE : E_SWITCH_TABLE_OUTSIDE,
                    pos, "cannot switch: %.*s has rows that belong in partition %d of %.*s, not %d",
                    STR_ARG(from->name), i + 1, STR_ARG(to->name), to->partition + 1);
    }
    return true;
}

// Takes the partition's rows out of the files that have others too.
static bool cut_spanning(Binder *b, const Side *side, Pos pos) {
    return !side->spanning.count ||
           (remove_chosen(b, side->table, side->spanning) &&
            add_rewrite(b, side->table, spanning_rows(b, side, false, pos), pos));
}

// Keeps the target's IDENTITY series clear of the values that arrive.
static bool skip_identities(Binder *b, FileChoice files, const Table *to) {
    int place = identity_place(to->columns);
    EACH (file, files) {
        if (place < 0 || !(*file)->stats) continue;
        Identity identity = to->columns.items[place].identity;
        ColumnStats stats = (*file)->stats[place];
        if (identity.step > 0 ? !stats.has_max : !stats.has_min) continue;
        Int128 furthest = identity.step > 0 ? stats.max.integer : stats.min.integer;
        TRY(identity_skip(b->transaction, to, identity, furthest, b->diag));
    }
    return true;
}

// Files spell their columns' names exactly, and temporary ones lie outside the lake.
static bool can_share_files(const Table *a, const Table *b) {
    for (size_t i = 0; i < a->columns.count; i++)
        TRY(str_equal(a->columns.items[i].name, b->columns.items[i].name));
    return str_is(a->name.database, TEMP_DATABASE) == str_is(b->name.database, TEMP_DATABASE);
}

// A file whose rows had to be read to see that they fit is tagged, so that none need read it again.
static bool move_file(Binder *b, const Side *from, DataFile file, const Side *to) {
    Columns columns = to->table->columns;
    RangeSpan span = range_span(&to->map, columns, &file);
    if (span.first < span.last)
        file.range = range_tag(b->arena, &to->map.ranges, columns, (size_t)to->partition);
    return catalog_move_file(b->transaction, from->table, &file, to->table, b->diag);
}

static bool move_rows(Binder *b, const Side *from, const Side *target, Pos pos) {
    const Table *to = target->table;
    TRY(skip_identities(b, from->inside, to) && skip_identities(b, from->spanning, to));
    if (can_share_files(from->table, to)) {
        EACH (file, from->inside) TRY(move_file(b, from, **file, target));
    } else if (from->inside.count) {
        TRY(remove_chosen(b, from->table, from->inside) &&
            add_rewrite(b, to, scan_chosen(b, from->table, from->inside, pos), pos));
    }
    if (from->spanning.count) TRY(add_rewrite(b, to, spanning_rows(b, from, true, pos), pos));
    return cut_spanning(b, from, pos);
}

bool bind_switch(Binder *b, const Statement *s) {
    bool truncates;
    TRY(check_options(b, s->options, "TRUNCATE_TARGET WAIT_AT_LOW_PRIORITY") &&
        bind_flag(b, s->options, "TRUNCATE_TARGET", &truncates));
    Side from, to;
    TRY(bind_side(b, s->name, s->value, false, &from) &&
        bind_side(b, s->target, s->target_partition, truncates, &to) && check_alike(b, &from, &to));
    if (!truncates) TRY(check_empty(b, &to, s->target.items[0].pos));
    TRY(check_fit(b, &from, &to, s->name.items[0].pos));
    if (truncates) TRY(remove_chosen(b, to.table, to.inside) && cut_spanning(b, &to, s->pos));
    return move_rows(b, &from, &to, s->pos);
}
