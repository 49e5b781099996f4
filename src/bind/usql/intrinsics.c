// RAISE and PARTITION.EXISTS, which act while a script compiles.
#include "bind/tables/tables.h"
#include "bind/usql/internal.h"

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

bool bind_partition_test(Binder *b, const Node *call, const Expr **out) {
    Name method = call->operands.items[0]->name;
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
    *out = expr_bool(b->arena, exists);
    return true;
}
