// Finds the databases, schemas and tables that a script names.
#include "bind/binder.h"

static const char *const level_names[] = {
    [LEVEL_DATABASE] = "database", [LEVEL_SCHEMA] = "schema", [LEVEL_TABLE] = "table"};

// Left out, a part is the current one; left empty, as in `db..t`, it is `dbo`.
static Name written_part(Binder *b, Names written, ObjectLevel whole, ObjectLevel level) {
    size_t from_end = whole - level + 1;
    if (from_end > written.count)
        return (Name){*object_name_part(&b->environment->place, level), written.items[0].pos};
    Name name = written.items[written.count - from_end];
    return name.text.len ? name : (Name){STR("dbo"), written.items[0].pos};
}

static bool object_missing(Binder *b, ObjectName parent, ObjectLevel level, Name name) {
    Strs siblings;
    TRY(diag_at(b->diag, name.pos, catalog_list(b->transaction, parent, &siblings, b->diag)));
    if (level == LEVEL_SCHEMA &&
        words_contain(b->language->view_schemas, name.text, b->language->names_ignore_case)) {
        return FAIL(b->diag, E_UNSUPPORTED, name.pos,
                    "tarn does not support this name or this use of a catalog view in %.*s",
                    STR_ARG(name.text));
    }
    Str place = object_text(b->arena, parent);
    diag_set(b->diag, E_UNKNOWN_OBJECT, name.pos, "no %s named '%.*s' in %.*s", level_names[level],
             STR_ARG(name.text), STR_ARG(place.len ? place : STR("the lake")));
    if (!siblings.count || level == LEVEL_DATABASE)
        diag_hint(b->diag, "Check the name and --lake, or create it first.");
    Nearest nearest = {.wanted = name.text};
    EACH (sibling, siblings) nearest_offer(&nearest, *sibling);
    diag_suggest(b->diag, &nearest);
    return false;
}

// With a null `exists`, the object must exist.
bool bind_object(Binder *b, Names written, ObjectLevel whole, ObjectName *out, bool *exists) {
    if (written.count > whole) {
        return FAIL(b->diag, E_INVALID, written.items[0].pos, "too many parts for the name of a %s",
                    level_names[whole]);
    }
    *out = (ObjectName){0};
    Name last = written.items[written.count - 1];
    bool is_temporary = whole == LEVEL_TABLE && str_starts_with(last.text, STR("#"));
    if (is_temporary) *out = (ObjectName){STR(TEMP_DATABASE), STR("dbo"), {0}};
    for (ObjectLevel level = is_temporary ? LEVEL_TABLE : LEVEL_DATABASE; level <= whole; level++) {
        Name name = written_part(b, written, whole, level);
        Strs siblings;
        TRY(diag_at(b->diag, name.pos,
                    catalog_list_like(b->transaction, *out, name.text, &siblings, b->diag)));
        const Str *found = NULL;
        EACH (sibling, siblings) {
            if (names_match(b, *sibling, name.text)) found = sibling;
        }
        if (!found && (level < whole || !exists)) return object_missing(b, *out, level, name);
        *object_name_part(out, level) = found ? *found : name.text;
        if (exists) *exists = found;
    }
    return true;
}

bool find_definition(Binder *b, ObjectName name, DefinitionKind kind, const Definition **out) {
    TRY(catalog_find_definition(b->transaction, name, kind, out, b->diag));
    if (*out && !names_match(b, (*out)->name.table, name.table)) *out = NULL;
    return true;
}

static bool find_in_schema(Binder *b, Names written, const Definition **out, bool *is_table) {
    ObjectName name;
    *out = NULL;
    TRY(bind_object(b, written, LEVEL_TABLE, &name, is_table));
    return *is_table || find_definition(b, name, DEFINITION_VIEW, out);
}

// In a module, a name of one part means what the module's own schema has, if it has one.
static bool look_at_home(Binder *b, Names *written) {
    Str home = b->environment->home_schema;
    if (written->count != 1 || !home.len) return true;
    Names qualified = {0};
    APPEND(b->arena, &qualified, (Name){home, written->items[0].pos});
    APPEND(b->arena, &qualified, written->items[0]);
    const Definition *definition;
    bool is_table = false;
    TRY(find_in_schema(b, qualified, &definition, &is_table));
    if (is_table || definition) *written = qualified;
    return true;
}

bool bind_existing(Binder *b, Names written, ObjectLevel level, ObjectName *out) {
    return (level < LEVEL_TABLE || look_at_home(b, &written)) &&
           bind_object(b, written, level, out, NULL);
}

bool bind_table(Binder *b, Names written, const Table **out) {
    ObjectName name;
    TRY(bind_existing(b, written, LEVEL_TABLE, &name));
    return diag_at(b->diag, written.items[0].pos,
                   catalog_open_table(b->transaction, name, out, b->diag));
}

bool bind_definition(Binder *b, Names written, const Definition **out) {
    *out = NULL;
    return look_at_home(b, &written) && find_in_schema(b, written, out, &(bool){0});
}

bool bind_table_name(Arena *arena, Environment *environment, Names name, const Table **out,
                     Diag *diag) {
    return bind_table(binder_open(arena, environment, NEW(arena, Job), diag), name, out);
}

TableState *table_state(Binder *b, const Table *table) {
    EACH (state, b->tables) {
        if (str_equal(state->folder, table->folder)) return state;
    }
    TableState *state = PUSH(b->arena, &b->tables);
    state->folder = table->folder;
    return state;
}

// Each mention scans for itself, so that it can skip files of its own. All scans of a table have
// the same fields, by which the planner can tell that two joins have the same inputs.
Rel *table_scan(Binder *b, const Table *table, Pos pos) {
    EACH (earlier, b->scans) {
        if ((*earlier)->table != table) continue;
        Rel scan = {.kind = REL_TABLE, .pos = pos, .fields = (*earlier)->fields, .table = table};
        return rel_new(b->maker, scan, NULL, NULL);
    }
    APPEND(b->arena, &b->scans, rel_scan(b->maker, table, pos));
    return b->scans.items[b->scans.count - 1];
}
