// What a script can ask of the lake, and tell its user, while it compiles.
#include "bind/tables/tables.h"
#include "bind/usql/internal.h"
#include "syntax/lexer.h"

bool bind_raise(Binder *b, const Statement *s) {
    Value message;
    TRY(bind_constant(b, s->value, NULLABLE(STRING), &message));
    Str text = message.null ? STR("") : message.text;
    if (!s->lenient) return FAIL(b->diag, E_RAISED, s->pos, "%.*s", STR_ARG(text));
    Location at = pos_locate(s->pos);
    runtime_warn(b->environment->runtime, "%.*s:%d: %.*s", STR_ARG(at.file), at.line,
                 STR_ARG(text));
    return true;
}

static bool stat_file(Binder *b, const Node *node, Entry *out) {
    Store *store = b->environment->store;
    Value written;
    Str path;
    TRY(bind_constant(b, node, NULLABLE(STRING), &written));
    if (written.null) return FAIL(b->diag, E_BAD_PATH, node->pos, "the path is null");
    return diag_at(b->diag, node->pos,
                   store_resolve(store, written.text, PATH_INPUT, b->arena, &path, b->diag) &&
                       store_stat(store, path, out, b->diag));
}

// A store knows no time of creation; outputs replace their files whole, so it is that of the
// change.
static bool ask_about_file(Binder *b, const Node *call, Name method, Value *out) {
    if (!words_contain("EXISTS LENGTH MODIFIED CREATED", method.text, false) ||
        call->operands.count != 2) {
        diag_set(b->diag, E_UNKNOWN_FUNCTION, method.pos, "cannot call FILE.%.*s like this",
                 STR_ARG(method.text));
        diag_hint(b->diag,
                  "FILE.EXISTS, LENGTH, MODIFIED and CREATED take a path. Without one, they are "
                  "columns of EXTRACT.");
        return false;
    }
    Entry entry;
    TRY(stat_file(b, call->operands.items[1], &entry));
    bool exists = entry.kind == ENTRY_FILE;
    if (str_is(method.text, "EXISTS")) {
        *out = value_integer(TYPE(BOOL), exists);
        return true;
    }
    *out = str_is(method.text, "LENGTH")
               ? value_integer(NULLABLE(INT64), entry.size)
               : value_integer(NULLABLE(TIMESTAMP), entry.modified_ns / 1000);
    if (!exists) *out = value_null(out->type);
    return true;
}

static bool ask_about_partition(Binder *b, const Node *call, Name method, Value *out) {
    Nodes operands = call->operands;
    Names name = operands.count > 2 ? argument_name(b, operands.items[1]) : (Names){0};
    if (!str_is(method.text, "EXISTS") || !name.count) {
        diag_set(b->diag, E_UNKNOWN_FUNCTION, method.pos, "cannot call PARTITION.%.*s like this",
                 STR_ARG(method.text));
        diag_hint(b->diag, "Write PARTITION.EXISTS(table, value, ...).");
        return false;
    }
    PartitionDef partition = {call->pos, {operands.items + 2, operands.count - 2, 0}};
    const Table *table;
    bool exists;
    TRY(bind_table(b, name, &table) && partition_exists(b, table, &partition, &exists));
    *out = value_integer(TYPE(BOOL), exists);
    return true;
}

bool bind_intrinsic(Binder *b, const Node *call, const Expr **out) {
    const Node *method = call->operands.items[0];
    bool is_file = str_is(method->operands.items[0]->name.text, "FILE");
    Value value;
    TRY((is_file ? ask_about_file : ask_about_partition)(b, call, method->name, &value));
    *out = expr_constant(b->arena, value, call->pos);
    return true;
}
