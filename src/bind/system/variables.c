// Binds the uses of a connection's variables.
#include "bind/system/internal.h"
#include "expr/compute.h"

Local *local_find(Locals locals, Str name) { return FIND_NAMED(locals, name, true); }

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    const Local *local;
} LocalReader;

static bool read_local(Call *call) {
    EACH_ROW (row, call)
        call_set_value(call, row, ((const LocalReader *)call->function)->local->value);
    return true;
}

bool reads_changing_local(const Expr *e) {
    EACH (arg, e->args) {
        if (reads_changing_local(*arg)) return true;
    }
    return e->kind == EXPR_CALL && e->function->kernel == read_local;
}

void expect_of_parameter(Typer *t, const Expr *null, Type type) {
    const Session *session = ((Binder *)t)->environment->session;
    EACH (local, session ? session->locals : (Locals){0}) {
        if (local->use.script && local->use.script == null->pos.script &&
            local->use.offset == null->pos.offset && !local->expected.kind)
            local->expected = type;
    }
}

bool bind_session_variable(Binder *b, Name name, const Expr **out) {
    const Local *local = local_find(b->environment->session->locals, name.text);
    Value value = local ? local->value : (Value){0};
    *out = NULL;
    if (!local && !str_starts_with(name.text, STR("@@"))) return true;
    if (!local && !find_connection_fact(b, name.text, &value))
        return fail_unsupported(b->diag, name.pos, str_to_c(b->arena, name.text));
    if (!local || !local->changing) {
        *out = expr_constant(b->arena, value, name.pos);
        return true;
    }
    LocalReader *reader = CLONE(
        b->arena, (LocalReader){{.name = "a variable", .kernel = read_local, .safe = true}, local});
    Expr read = *expr_call(b->arena, &reader->function, value.type, (Exprs){0}, name.pos);
    read.has_column = true;  // So it is neither folded nor computed early.
    *out = CLONE(b->arena, read);
    return true;
}
