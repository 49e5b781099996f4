// Checks that a load's clauses fit one another and its query, and gives each column its part.
#include "load/design.h"

bool design_check_clauses(Binder *b, const Statement *s) {
    const LoadDef *def = s->load;
    bool is_snapshot = def->source == FROM_SNAPSHOT, has_watermark = def->watermark.text.len;
    const char *needs_key = is_snapshot               ? "SNAPSHOT"
                            : def->sequence.count     ? "SEQUENCE BY"
                            : def->delete_when        ? "DELETE WHEN"
                            : def->surrogate.text.len ? "SURROGATE KEY"
                            : def->has_scd            ? "SCD TYPE"
                                                      : NULL;
    if (needs_key && !def->key.count)
        return FAIL(b->diag, E_INVALID, s->pos, "%s needs a KEY clause", needs_key);
    const char *of_changes = has_watermark         ? "WATERMARK"
                             : def->sequence.count ? "SEQUENCE BY"
                             : def->delete_when    ? "DELETE WHEN"
                                                   : NULL;
    if (is_snapshot && of_changes) {
        diag_set(b->diag, E_INVALID, s->pos,
                 "a SNAPSHOT is the whole source at one time, and takes no %s", of_changes);
        diag_hint(b->diag, "Load FROM CHANGES instead.");
        return false;
    }
    if (def->source == FROM_NEW_FILES && has_watermark)
        return FAIL(b->diag, E_INVALID, def->watermark.pos,
                    "NEW FILES takes no WATERMARK: its ledger finds what is new");
    return is_snapshot || !def->delete_limit ||
           FAIL(b->diag, E_INVALID, def->delete_limit->pos, "DELETE LIMIT guards only a SNAPSHOT");
}

typedef struct {
    Binder *binder;
    Columns source;
    LoadColumn *columns;  // One for each of the source's.
    bool *named;          // By a clause other than DELETE WHEN.
} Roles;

static bool find(Roles *r, Name name, LoadColumn **out) {
    int place;
    TRY(bind_column_name(r->binder, r->source, name, &place));
    r->named[place] = true;
    *out = &r->columns[place];
    return true;
}

static bool mark_key_and_sequence(Roles *r, const LoadDef *def, Design *out) {
    Binder *b = r->binder;
    LoadColumn *column;
    EACH (name, def->key) {
        TRY(find(r, *name, &column));
        if (column->is_key)
            return FAIL(b->diag, E_INVALID, name->pos, "KEY lists '%.*s' twice",
                        STR_ARG(name->text));
        column->is_key = true;
        column->scd = def->scd ? 1 : 0;
        APPEND(b->arena, &out->key, column->name);
    }
    for (size_t i = 0; i < def->sequence.count + !!def->watermark.text.len; i++) {
        TRY(find(r, i < def->sequence.count ? def->sequence.items[i] : def->watermark, &column));
        if (i == def->sequence.count) out->watermark = column->name;
        if (!column->is_sequence) APPEND(b->arena, &out->sequence, column->name);
        column->is_sequence = true;
        if (!column->is_key) column->scd = 1;
    }
    return true;
}

static bool mark_types(Roles *r, const LoadDef *def) {
    Diag *diag = r->binder->diag;
    EACH (listed, def->scd_columns) {
        LoadColumn *column;
        Name name = listed->column;
        TRY(find(r, name, &column));
        if (column->is_key || column->is_sequence)
            return FAIL(diag, E_INVALID, name.pos,
                        "'%.*s' is in the key or the sequence, so SCD TYPE cannot list it",
                        STR_ARG(name.text));
        if ((listed->type == 2 || listed->type == 6) && def->scd != 2 && def->scd != 6)
            return FAIL(diag, E_INVALID, name.pos, "a column of TYPE %d needs SCD TYPE 2 or 6",
                        listed->type);
        for (const ScdDef *earlier = def->scd_columns.items; earlier < listed; earlier++) {
            if (str_equal_fold(earlier->column.text, name.text))
                return FAIL(diag, E_INVALID, name.pos, "SCD TYPE lists '%.*s' twice",
                            STR_ARG(name.text));
        }
        column->scd = listed->type;
    }
    return true;
}

// Which change gives a row its value of the column: the first, the newest or the version's own.
static int giver(const LoadDef *def, const LoadColumn *column) {
    if (def->scd == 2 || def->scd == 6) {
        if (column->is_sequence || column->scd == 2 || column->scd == 6) return 2;
    }
    return column->scd != 0;
}

// Each row is looked up as it is read, so its values must stay together.
static bool mark_lookup(Roles *r, const LoadDef *def, const LookupDef *lookup) {
    int seen = -1;
    for (size_t i = 0; i < lookup->using.count + !!lookup->as_of.text.len; i++) {
        LoadColumn *column;
        TRY(find(r, i < lookup->using.count ? lookup->using.items[i] : lookup->as_of, &column));
        if (column->is_key) continue;
        if (seen >= 0 && seen != giver(def, column))
            return FAIL(r->binder->diag, E_UNSUPPORTED, lookup->column.pos,
                        "tarn does not support a LOOKUP by columns of different SCD types");
        seen = giver(def, column);
    }
    return true;
}

bool design_state(Binder *b, const Statement *s, Fields source, const Expr *is_delete,
                  Design *out) {
    const LoadDef *def = s->load;
    Roles r = {b, fields_columns(b->arena, source), NEW_ARRAY(b->arena, LoadColumn, source.count),
               NEW_ARRAY(b->arena, bool, source.count)};
    *out = (Design){.scd = def->scd, .is_calendar = def->source == FROM_DATES, .next_number = 1};
    if (def->surrogate.text.len) out->surrogate = def->surrogate.text;
    for (size_t i = 0; i < source.count; i++) {
        r.columns[i] = (LoadColumn){str_copy(b->arena, source.items[i].name),
                                    type_nullable(r.source.items[i].type, true),
                                    .scd = def->scd == 4 ? 2 : def->scd};
    }
    TRY(mark_key_and_sequence(&r, def, out) && mark_types(&r, def));
    EACH (lookup, def->lookups) TRY(mark_lookup(&r, def, lookup));
    for (size_t i = 0; i < source.count; i++) {
        if (r.named[i] || !is_delete || !expr_reads(is_delete, (Fields){&source.items[i], 1, 1}))
            APPEND(b->arena, &out->columns, r.columns[i]);
    }
    EACH (lookup, def->lookups)
        APPEND(b->arena, &out->columns,
               (LoadColumn){lookup->column.text, NULLABLE(INT64), .scd = 1, .is_lookup = true});
    return true;
}
