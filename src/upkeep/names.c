// Finds the table that a command line names.
#include "bind/tables/tables.h"
#include "upkeep/internal.h"

Lake upkeep_lake(const Connection *c) {
    return (Lake){c->runtime, c->store, engine_parquet_reader(c->engine)};
}

bool upkeep_check_lake(const Connection *c, Diag *diag) {
    Entry root;
    TRY(store_stat(c->store, STR("/"), &root, diag));
    return root.kind == ENTRY_FOLDER || FAIL(diag, E_NOT_FOUND, NOWHERE, "cannot find the lake %s",
                                             diag_show(c->options.lake).text);
}

Binder *upkeep_binder(Work *work, Diag *diag) {
    return binder_open(work->arena, &work->environment, NEW(work->arena, Job), diag);
}

// Unlike in a script, a part needs quotes only if it holds a dot.
static bool take_part(Arena *arena, Str *rest, Str *out) {
    Builder part = {.arena = arena};
    char closer = str_take_byte(rest, '[') ? ']' : str_take_byte(rest, '"') ? '"' : 0;
    while (rest->len && (closer || *rest->ptr != '.')) {
        char byte = *rest->ptr;
        *rest = str_slice(*rest, 1, rest->len);
        if (byte == closer && !str_take_byte(rest, closer)) {
            closer = 0;
            break;
        }
        builder_char(&part, byte);
    }
    *out = builder_str(&part);
    return !closer;
}

static MUST_USE bool parse_table_name(Binder *b, Str text, ObjectName *out) {
    Strs parts = {0};
    Str rest = text;
    bool ok;
    do {
        ok = take_part(b->arena, &rest, PUSH(b->arena, &parts));
    } while (ok && str_take_byte(&rest, '.'));
    *out = b->environment->place;
    for (ObjectLevel level = LEVEL_TABLE; parts.count && level >= LEVEL_DATABASE; level--) {
        Str part = parts.items[--parts.count];
        ok &= part.len || (level == LEVEL_SCHEMA && parts.count);
        *object_name_part(out, level) = part.len ? part : STR("dbo");
    }
    if (ok && !rest.len && !parts.count) return true;
    diag_set(b->diag, E_USAGE, NOWHERE, "cannot read %s as a table's name", diag_show(text).text);
    diag_hint(b->diag, "Write TABLE, SCHEMA.TABLE or DATABASE.SCHEMA.TABLE, with any part in [ ].");
    return false;
}

bool upkeep_spell(Binder *b, ObjectName *name, ObjectLevel *out) {
    Names written = {0};
    for (*out = LEVEL_LAKE; *out < LEVEL_TABLE; ++*out) {
        Str *part = object_name_part(name, *out + 1);
        ObjectName found;
        bool exists;
        APPEND(b->arena, &written, (Name){.text = *part});
        TRY(bind_object(b, written, *out + 1, &found, &exists));
        if (!exists) break;
        *part = *object_name_part(&found, *out + 1);
    }
    return true;
}

static MUST_USE bool find_existing(Binder *b, ObjectName *name) {
    Names written = written_name(b, *name, NOWHERE);
    const Definition *definition;
    TRY(bind_definition(b, written, &definition));
    if (!definition) return bind_existing(b, written, LEVEL_TABLE, name);
    return FAIL(b->diag, E_UNKNOWN_OBJECT, NOWHERE, "%.*s is not a table with rows of its own",
                STR_ARG(definition->name.table));
}

bool upkeep_find_table(Binder *b, Str text, ObjectName *out) {
    return parse_table_name(b, text, out) && find_existing(b, out);
}

bool upkeep_find_past(Binder *b, Str text, When when, PastTable *out) {
    ObjectName name;
    TRY(parse_table_name(b, text, &name) && upkeep_spell(b, &name, &(ObjectLevel){0}));
    if (catalog_open_past(b->transaction, name, when, true, b->arena, out, b->diag)) return true;
    // For its message, which suggests a near name.
    if (b->diag->code == E_UNKNOWN_OBJECT) (void)!find_existing(b, &name);
    return false;
}
