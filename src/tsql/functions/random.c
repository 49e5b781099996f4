// NEWID and RAND.
#include <stdlib.h>

#include "expr/new_guid.h"
#include "tsql/builtin.h"

// L'Ecuyer's pair of generators, from "Efficient and portable combined random number generators".
typedef struct {
    int64_t first, second;
} Dice;
enum { FIRST_MODULUS = 2147483563, SECOND_MODULUS = 2147483399 };

static Dice seeded(int32_t seed) {
    int64_t first = llabs(seed);
    return (Dice){first && first < FIRST_MODULUS ? first : 12345, 67890};
}

static double draw(Dice *g) {
    g->first = g->first * 40014 % FIRST_MODULUS;
    g->second = g->second * 40692 % SECOND_MODULUS;
    int64_t n = g->first - g->second;
    return (double)(n < 1 ? n + FIRST_MODULUS - 1 : n) * 4.656613e-10;
}

static bool seeded_kernel(Call *call) {
    EACH_ROW (row, call) {
        Dice dice = seeded(ARG(call, 0, int32_t)[row]);
        RESULT(call, double)[row] = draw(&dice);
    }
    return true;
}

// RAND() is one number for all rows, and goes on from the last constant seed.
static bool build_rand(Typer *t, Invocation call, const Expr **out) {
    static _Thread_local Dice dice;
    const Expr *seed = call.args.count ? call.args.items[0] : NULL;
    if (seed && (seed->kind != EXPR_CONSTANT || seed->value.null)) {
        *out = tsql_call(t, &call.builtin->function, TYPE(DOUBLE), call.args, call.pos);
        return true;
    }
    if (seed || !dice.first) dice = seeded((int32_t)(seed ? seed->value.integer : arc4random()));
    *out = expr_constant(t->arena, value_real(TYPE(DOUBLE), draw(&dice)), call.pos);
    return true;
}

const Builtin tsql_random_functions[] = {
    {{"NEWID", .kernel = new_guid_kernel, .safe = true, .varies = true}, "", GIVES(GUID)},
    {SAFE("RAND", seeded_kernel, 0), "|i", .build = build_rand},
    {.parameters = NULL},
};
