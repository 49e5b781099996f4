#include "bind/modules/program.h"

#include "expr/compute.h"
#include "expr/wire.h"

typedef struct {
    const Program *program;
    Call *call;
    Arena *scratch;  // For one instruction.
    Vector *variables;
    Builder *storage;  // For each variable and row.
} Machine;

// Rows that have left the innermost loop, or wait for its next round.
typedef struct {
    Ints broken, continued;
} Loop;

static MUST_USE bool run(Machine *m, Instructions body, Ints *rows, Loop *loop, Arena *arena);

static void move_rows(Arena *arena, Ints *from, Ints *to) {
    EACH (row, *from) APPEND(arena, to, *row);
    from->count = 0;
}

static bool compute(Machine *m, const Expr *e, Ints rows, Vector *out) {
    arena_reset(m->scratch);
    return expr_compute(m->scratch, e, (PickedRows){m->program->ids, m->variables, rows}, out,
                        m->call->diag);
}

static bool store(Machine *m, const Instruction *instruction, Ints rows) {
    Vector values;
    TRY(compute(m, instruction->value, rows, &values));
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = (size_t)rows.items[i];
        Value value = vector_get(&values, i);
        if (instruction->kind == DO_RETURN) {
            call_set_value(m->call, row, value);
            continue;
        }
        Vector *variable = &m->variables[instruction->variable];
        Builder *storage = &m->storage[instruction->variable * m->call->rows + row];
        storage->arena = m->call->arena;
        value = value_keep(storage, value);
        variable->valid[row / 64] |= (uint64_t)1 << row % 64;
        vector_set(variable, row, &value);
    }
    return true;
}

// Keeps in `rows` those for which the condition is true.
static bool split(Machine *m, const Expr *condition, Ints *rows, Ints *others, Arena *arena) {
    Vector truths;
    TRY(compute(m, condition, *rows, &truths));
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (!vector_is_null(&truths, i) && ((const bool *)truths.data)[i]) {
            rows->items[kept++] = rows->items[i];
        } else {
            APPEND(arena, others, rows->items[i]);
        }
    }
    rows->count = kept;
    return true;
}

static bool run_if(Machine *m, const Instruction *instruction, Ints *rows, Loop *loop,
                   Arena *arena) {
    Ints others = {0};
    TRY(split(m, instruction->value, rows, &others, arena) &&
        run(m, instruction->body, rows, loop, arena) &&
        run(m, instruction->otherwise, &others, loop, arena));
    move_rows(arena, &others, rows);
    return true;
}

// Lists that outlive a round have room for every row, and so never grow into its arena.
static bool run_while(Machine *m, const Instruction *instruction, Ints *rows, Arena *arena) {
    Loop loop = {ints_reserve(arena, rows->count), ints_reserve(arena, rows->count)};
    Arena *round = arena_open(arena);
    while (rows->count) {
        TRY(runtime_check(m->program->runtime, m->call->diag) &&
            split(m, instruction->value, rows, &loop.broken, round) &&
            run(m, instruction->body, rows, &loop, round));
        move_rows(round, &loop.continued, rows);
        arena_reset(round);
    }
    move_rows(arena, &loop.broken, rows);
    return true;
}

// Leaves in `rows` those that reach the end.
static bool run(Machine *m, Instructions body, Ints *rows, Loop *loop, Arena *arena) {
    EACH (instruction, body) {
        if (!rows->count) break;
        switch (instruction->kind) {
        case DO_IF: TRY(run_if(m, instruction, rows, loop, arena)); break;
        case DO_WHILE: TRY(run_while(m, instruction, rows, arena)); break;
        case DO_BREAK: move_rows(arena, rows, &loop->broken); break;
        case DO_CONTINUE: move_rows(arena, rows, &loop->continued); break;
        default:
            TRY(store(m, instruction, *rows));
            if (instruction->kind == DO_RETURN) rows->count = 0;
        }
    }
    return true;
}

bool program_kernel(Call *call) {
    const Program *program = (const Program *)call->function;
    Machine m = {program, call, arena_open(call->arena),
                 NEW_ARRAY(call->arena, Vector, program->ids.count),
                 NEW_ARRAY(call->arena, Builder, program->ids.count * call->rows)};
    for (size_t i = 0; i < program->ids.count; i++) {
        m.variables[i] = vector_new(call->arena, program->types.items[i], call->rows);
        for (size_t row = 0; row < call->rows; row++) {
            Value value = i < call->arg_count ? vector_get(&call->args[i], row)
                                              : value_null(program->types.items[i]);
            vector_set(&m.variables[i], row, &value);
        }
    }
    Ints rows = ints_reserve(call->arena, call->rows);
    EACH_ROW (row, call) rows.items[rows.count++] = (int)row;
    return run(&m, program->body, &rows, &(Loop){0}, call->arena);
}

static void wire_instruction(Wire *w, Instruction *i) {
    WIRE_STRUCT(Instruction, WIRE_NUMBER(w, i->kind), WIRE_AS(w, i->value, wire_expr),
                WIRE_NUMBER(w, i->variable), WIRE_LIST(w, i->body, wire_instruction),
                WIRE_LIST(w, i->otherwise, wire_instruction));
}

static void wire_program(Wire *w, void *object) {
    Program *p = object;
    WIRE_STRUCT(Program, WIRE_AS(w, p->function, wire_function_members),
                WIRE_LOCAL(w, p->runtime, wire_end(w)->runtime), WIRE_AS(w, p->ids, wire_ints),
                WIRE_LIST(w, p->types, wire_type), WIRE_LIST(w, p->body, wire_instruction));
}
const Portable portable_program = {sizeof(Program), wire_program};
