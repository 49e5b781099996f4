// Binds indexes, keys and statistics. Only a clustered index changes how rows are stored; the rest
// are notes for the catalog views.
#include "bind/tables/internal.h"

static int find_note(const Layout *layout, Str name) {
    EACH (note, layout->notes) {
        if (str_equal_fold(note->name, name)) return (int)(note - layout->notes.items);
    }
    return -1;
}

static bool check_index_name(Binder *b, const Layout *layout, Name name) {
    return (find_note(layout, name.text) < 0 && !str_equal_fold(layout->index_name, name.text)) ||
           FAIL(b->diag, E_INDEX_TAKEN, name.pos,
                "the table already has an index, a key or statistics named %.*s",
                STR_ARG(name.text));
}

static Str unused_name(Binder *b, const Layout *layout, const char *prefix, Str table) {
    for (size_t number = layout->notes.count + 1;; number++) {
        Str name = str_format(b->arena, "%s__%.*s__%zu", prefix, STR_ARG(table), number);
        if (find_note(layout, name) < 0) return name;
    }
}

static bool check_primary_key(Binder *b, const IndexDef *definition, const Layout *layout) {
    EACH (note, layout->notes) {
        if (note->kind == NOTE_PRIMARY_KEY)
            return FAIL(b->diag, E_PRIMARY_KEY_TWICE, definition->pos,
                        "the table already has the primary key %.*s", STR_ARG(note->name));
    }
    return true;
}

bool bind_notes(Binder *b, const Statement *s, Columns columns, Layout *layout) {
    static const struct {
        int kind;
        const char *prefix;
    } kinds[] = {
        [DEFINES_PRIMARY_KEY] = {NOTE_PRIMARY_KEY, "PK"},
        [DEFINES_UNIQUE] = {NOTE_UNIQUE, "UQ"},
        [DEFINES_INDEX] = {NOTE_INDEX, "IX"},
        [DEFINES_STATISTICS] = {NOTE_STATISTICS, "ST"},
    };
    layout->notes = LIST_COPY(b->arena, layout->notes);
    EACH (definition, s->indexes) {
        IndexNote note = {kinds[definition->kind].kind, definition->name.text,
                          .updated_us = b->environment->now_us};
        if (note.kind == NOTE_PRIMARY_KEY) TRY(check_primary_key(b, definition, layout));
        if (note.name.len) {
            TRY(check_index_name(b, layout, definition->name));
        } else {
            note.name = unused_name(b, layout, kinds[definition->kind].prefix,
                                    s->name.items[s->name.count - 1].text);
        }
        TRY(bind_key(b, columns, definition->columns, &note.columns));
        APPEND(b->arena, &layout->notes, note);
    }
    return true;
}

// External tables and materialized views may have statistics too, which are checked and not kept.
// `*table` is null for those.
static bool bind_indexed(Binder *b, const Statement *s, const Table **table, Columns *columns) {
    const Definition *definition;
    TRY(bind_definition(b, s->name, &definition));
    *table = NULL;
    if (!definition ||
        (definition->kind != DEFINITION_EXTERNAL_TABLE && definition->kind != DEFINITION_VIEW)) {
        TRY(bind_table(b, s->name, table));
        *columns = (*table)->columns;
    } else if (definition->columns.count) {
        *columns = definition->columns;
    } else {
        Rel *rows;
        TRY(bind_named(b, &(Query){QUERY_NAMED, s->pos, .name = s->name}, &rows));
        *columns = fields_columns(b->arena, rows->fields);
    }
    return true;
}

bool bind_add_indexes(Binder *b, const Statement *s) {
    const Table *table;
    Columns columns;
    TRY(bind_indexed(b, s, &table, &columns));
    Layout layout = table ? table->layout : (Layout){0};
    EACH (definition, s->indexes) {
        bool replaces;
        int place = find_note(&layout, definition->name.text);
        TRY(bind_flag(b, s->options, "DROP_EXISTING", &replaces));
        if (!replaces || place < 0) continue;
        layout.notes = LIST_COPY(b->arena, layout.notes);
        LIST_REMOVE(&layout.notes, place);
    }
    return bind_notes(b, s, columns, &layout) && (!table || save_layout(b, table, &layout));
}

// U-SQL's. Every file has statistics of its own, so nothing depends on these: CREATE replaces a
// note of its name, and UPDATE and DROP need none.
// Synapse makes up names of these forms itself, so a script may hold one that tarn never gave.
static bool is_generated_name(Str name) {
    return str_starts_with(name, STR("ClusteredIndex_")) || str_starts_with(name, STR("_WA_Sys_"));
}

// ALTER INDEX and UPDATE STATISTICS change nothing, but what they name must exist.
static bool check_maintained(Binder *b, const Statement *s, const Table *table) {
    EACH (name, s->column_names) {
        if (find_note(&table->layout, name->text) < 0 && !is_generated_name(name->text) &&
            !str_equal_fold(table->layout.index_name, name->text))
            return FAIL_AS(s->mode == CREATE_ALTER ? 2727 : 2767, b->diag, E_UNKNOWN_OBJECT,
                           name->pos, "%.*s has no index or statistics named %.*s",
                           STR_ARG(table->name.table), STR_ARG(name->text));
    }
    return true;
}

bool bind_statistics(Binder *b, const Statement *s) {
    const Table *table;
    Columns columns;
    TRY(bind_indexed(b, s, &table, &columns));
    if (is_tsql(b)) return !table || check_maintained(b, s, table);
    IndexNote note = {NOTE_STATISTICS, s->alias.text, .updated_us = b->environment->now_us};
    EACH (name, s->column_names)
        TRY(bind_column_name(b, columns, *name, &PUSH(b->arena, &note.columns)->column));
    if (!table) return true;
    Layout layout = table->layout;
    int place = find_note(&layout, note.name);
    bool exists = place >= 0 && layout.notes.items[place].kind == NOTE_STATISTICS;
    bool creates = note.columns.count;
    if (creates ? exists && s->lenient : !exists) return true;
    layout.notes = LIST_COPY(b->arena, layout.notes);
    if (s->mode == CREATE_ALTER) note.columns = layout.notes.items[place].columns;
    if (exists) LIST_REMOVE(&layout.notes, place);
    if (place >= 0) TRY(exists || check_index_name(b, &layout, s->alias));
    if (note.columns.count) APPEND(b->arena, &layout.notes, note);
    return save_layout(b, table, &layout);
}

static bool create_tsql_index(Binder *b, const Statement *s, const Table *table, Layout declared) {
    Layout layout = table->layout;
    bool replaces;
    TRY(bind_flag(b, s->layout.options, "DROP_EXISTING", &replaces));
    if (!replaces && (layout.clustered.count || layout.storage == STORED_COLUMNSTORE)) {
        diag_set(b->diag, E_CLUSTERED_TWICE, s->pos, "%.*s has a clustered index already",
                 STR_ARG(table->name.table));
        diag_hint(b->diag, "Add WITH (DROP_EXISTING = ON) to replace it.");
        return false;
    }
    layout.index_name = (Str){0};
    TRY(check_index_name(b, &layout, (Name){declared.index_name, s->layout.index.pos}));
    layout.index_name = declared.index_name;
    layout.storage = declared.storage;
    layout.clustered = declared.clustered;
    if (!layout.clustered.count) return save_layout(b, table, &layout);
    return rewrite_table(b, table, (Revision){table->columns, .layout = layout}, s->pos);
}

bool bind_create_index(Binder *b, const Statement *s) {
    const Table *table;
    Layout layout;
    TRY(bind_table(b, s->name, &table) && bind_layout(b, &s->layout, table->columns, &layout));
    if (is_tsql(b)) return create_tsql_index(b, s, table, layout);
    if (table->layout.clustered.count || table->layout.storage) {
        return FAIL(b->diag, E_NAME_TAKEN, s->pos, "%.*s has %s already",
                    STR_ARG(table->name.table),
                    table->layout.storage ? "a layout from T-SQL" : "a clustered index");
    }
    if (!layout.partition_columns.count) {
        layout.partition_columns = table->layout.partition_columns;
        layout.partitions = table->layout.partitions;
    } else if (table->files.count || table->layout.partition_columns.count) {
        return FAIL(
            b->diag, E_INVALID, s->pos,
            "an index cannot change the partitioning of a table that has rows or partitions");
    }
    layout.notes = table->layout.notes;
    layout.tracking = table->layout.tracking;
    layout.load_id = table->layout.load_id;
    layout.only_loads = table->layout.only_loads;
    layout.deletion_vectors = table->layout.deletion_vectors;
    return save_layout(b, table, &layout);
}

static bool drop_note(Binder *b, const Table *table, int place, Pos pos) {
    Layout layout = table->layout;
    if (layout.notes.items[place].kind == NOTE_PRIMARY_KEY && layout.tracking.key.count) {
        return FAIL_AS(3735, b->diag, E_INVALID, pos,
                       "cannot drop the primary key of %.*s while its change tracking is on",
                       STR_ARG(table->name.table));
    }
    layout.notes = LIST_COPY(b->arena, layout.notes);
    LIST_REMOVE(&layout.notes, place);
    return save_layout(b, table, &layout);
}

bool bind_drop_index(Binder *b, const Statement *s) {
    const Table *table;
    if (!bind_indexed(b, s, &table, &(Columns){0}))
        return s->lenient && b->diag->code == E_UNKNOWN_OBJECT;
    if (!table) return true;
    Layout layout = table->layout;
    int place = find_note(&layout, s->alias.text);
    if (place >= 0) return drop_note(b, table, place, s->alias.pos);
    if (!str_equal_fold(layout.index_name, s->alias.text)) {
        return s->lenient || FAIL(b->diag, E_NOTHING_TO_DROP, s->alias.pos,
                                  "%.*s has no index or statistics named %.*s",
                                  STR_ARG(table->name.table), STR_ARG(s->alias.text));
    }
    layout.index_name = (Str){0};
    layout.clustered = (Key){0};
    layout.storage = STORED_HEAP;
    return save_layout(b, table, &layout);
}

bool bind_drop_constraint(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_subject(b, s, &table));
    int place = find_note(&table->layout, s->alias.text);
    if (place >= 0 && table->layout.notes.items[place].kind <= NOTE_UNIQUE)
        return drop_note(b, table, place, s->alias.pos);
    Columns columns = LIST_COPY(b->arena, table->columns);
    EACH (column, columns) {
        if (!str_equal_fold(column->default_name, s->alias.text)) continue;
        column->default_text = column->default_name = (Str){0};
        return catalog_alter_table(b->transaction, table, columns, &table->layout, &table, b->diag);
    }
    return s->lenient ||
           FAIL(b->diag, E_NO_SUCH_CONSTRAINT, s->alias.pos, "%.*s has no constraint named %.*s",
                STR_ARG(table->name.table), STR_ARG(s->alias.text));
}
