#include "bind/tables/past.h"

#include "bind/system/system.h"
#include "convert/parse.h"
#include "convert/tsql_time.h"

static bool read_time(const Value *value, int64_t *out) {
    if (!tsql_is_dated(value->type))
        return value->type.kind == TYPE_STRING &&
               parse_succeeded(parse_timestamp(value->text, out));
    *out = moment_utc(tsql_moment(value));
    return true;
}

static bool read_version(const Value *value, int64_t *out) {
    Type type = value->type;
    TRY(type_is_integer(type) || (type.kind == TYPE_DECIMAL && !type.scale));
    *out = (int64_t)MAX(MIN(value->integer, INT64_MAX), INT64_MIN);
    return true;
}

static MUST_USE bool bind_point(Binder *b, const AsOf *as_of) {
    const Scope *scope = b->scope;
    Value value;
    b->scope = NULL;
    bool ok = bind_constant(b, as_of->value, TYPE(NULL), &value);
    b->scope = scope;
    TRY(ok);
    When when = {.kind = as_of->by_time ? WHEN_TIME : WHEN_VERSION};
    if (value.null && b->environment->runtime->only_checks) return true;  // A variable, perhaps.
    if (value.null || !(as_of->by_time ? read_time : read_version)(&value, &when.value)) {
        diag_set(b->diag, E_BAD_ARGUMENT, as_of->value->pos, "cannot read a table as of this: %s",
                 as_of->by_time ? "it is not a time" : "it is not a version's number");
        diag_hint(b->diag,
                  "Write VERSION AS OF 3, or TIMESTAMP AS OF a time like 2026-05-03 08:30.");
        return false;
    }
    b->past = CLONE(b->arena, when);
    return true;
}

static bool is_temporary(Names name) {
    return str_starts_with(name.items[name.count - 1].text, STR("#"));
}

// A view has no versions of its own, but its tables have times.
static MUST_USE bool check_has_past(Binder *b, const Query *named) {
    Names name = named->name;
    Name last = name.items[name.count - 1];
    const Definition *definition = NULL;
    bool is_stored = !is_temporary(name) && !is_system_view(b, name) &&
                     !(name.count == 1 && (variable_find(b, last.text) || *last.text.ptr == '@'));
    if (is_stored) TRY(bind_definition(b, name, &definition));
    bool is_view = definition && definition->kind == DEFINITION_VIEW;
    if (is_view ? named->as_of->by_time : is_stored && !definition) return true;
    diag_set(b->diag, E_INVALID, last.pos, "cannot read %.*s as of a %s: it has no versions",
             STR_ARG(last.text), named->as_of->by_time ? "time" : "version");
    diag_hint(b->diag, "The lake's tables have versions, and a view can be read as of a time.");
    return false;
}

bool past_enter(Binder *b, const Query *named) {
    if (named->as_of) return check_has_past(b, named) && bind_point(b, named->as_of);
    const AsOf *hint = b->statement ? b->statement->as_of : NULL;
    if (!hint || b->past) return true;
    if (hint->by_time) return bind_point(b, hint);
    return FAIL(b->diag, E_INVALID, hint->value->pos,
                "cannot give a whole statement a version, as each table counts its own");
}

static MUST_USE bool open_past(Binder *b, Names written, PastTable *out) {
    ObjectName name;
    bool exists = bind_existing(b, written, LEVEL_TABLE, &name);
    // A table that has been dropped may still have a past.
    TRY(exists || (b->diag->code == E_UNKNOWN_OBJECT &&
                   bind_object(b, written, LEVEL_TABLE, &name, &(bool){0})));
    if (catalog_open_past(b->transaction, name, *b->past, false, b->arena, out, b->diag))
        return past_check_files(b->transaction, out, b->arena, b->diag);
    // The second call is for its message, which suggests a near name.
    TRY(b->diag->code == E_UNKNOWN_OBJECT && bind_existing(b, written, LEVEL_TABLE, &name));
    return FAIL(b->diag, E_NO_SUCH_VERSION, NOWHERE,
                "cannot find a version of %.*s, which this transaction has made",
                STR_ARG(name.table));
}

// A script that is only checked may ask for a version that it would have made itself.
bool bind_past_table(Binder *b, Names written, const Table **out) {
    *out = NULL;
    if (!b->past || is_temporary(written)) return true;
    PastTable *past = NEW(b->arena, PastTable);
    if (!diag_at(b->diag, written.items[0].pos, open_past(b, written, past)))
        return b->environment->runtime->only_checks && b->diag->code == E_NO_SUCH_VERSION;
    Str label = object_text(b->arena, past->table.name);
    past->table.name = (ObjectName){.table = str_format(b->arena, "%.*s@v%lld", STR_ARG(label),
                                                        (long long)past->snapshot->version)};
    past->table.is_past = true;
    *out = &past->table;
    return true;
}
