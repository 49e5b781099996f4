// The class Random. A value is its seed, and each method gives that generator's first number.
#include "base/runtime.h"
#include "usql/members/member.h"

enum { STATE_SIZE = 55, SHORT_LAG = 21, LONG_LAG = 24 };

static int32_t difference(int32_t a, int32_t b) {
    int32_t n = (int32_t)((uint32_t)a - (uint32_t)b);
    return n < 0 ? n + INT32_MAX : n;
}

// Knuth's subtractive generator, seeded as .NET does.
static void seed_state(int32_t seed, int32_t state[STATE_SIZE + 1]) {
    int32_t next = 1, last = 161803398 - (seed == INT32_MIN ? INT32_MAX : seed < 0 ? -seed : seed);
    state[STATE_SIZE] = last;
#pragma GCC unroll 54
    for (int i = 1; i < STATE_SIZE; i++) {
        int32_t *place = &state[SHORT_LAG * i % STATE_SIZE];
        *place = next;
        next = difference(last, next);
        last = *place;
    }
    for (int round = 0; round < 4; round++) {
        // Two loops need no remainder, and can be vectorized.
        for (int i = 1; i <= LONG_LAG; i++)
            state[i] = difference(state[i], state[i + STATE_SIZE - LONG_LAG]);
        for (int i = LONG_LAG + 1; i <= STATE_SIZE; i++)
            state[i] = difference(state[i], state[i - LONG_LAG]);
    }
}

static int32_t draw(const int32_t *state, int number) {
    int32_t n = difference(state[number], state[number + SHORT_LAG]);
    return n - (n == INT32_MAX);
}

// A range wider than an int takes its sign from a second draw.
static double sample(const int32_t *state, int64_t range) {
    if (range <= INT32_MAX) return draw(state, 1) * (1.0 / INT32_MAX);
    double n = draw(state, 2) % 2 ? draw(state, 1) : -draw(state, 1);
    return (n + (INT32_MAX - 1)) / (2.0 * INT32_MAX - 1);
}

// NextDouble(), Next(), Next(limit) or Next(least, limit).
static bool next(Call *call) {
    EACH_ROW (row, call) {
        int32_t state[STATE_SIZE + 1];
        seed_state(call_int(call, 0, row), state);
        if (type_is_real(call->result.type)) {
            RESULT(call, double)[row] = sample(state, 0);
        } else if (call->arg_count == 1) {
            RESULT(call, int32_t)[row] = draw(state, 1);
        } else {
            int64_t least = call->arg_count == 3 ? call_int(call, 1, row) : 0;
            int64_t range = call_int(call, call->arg_count - 1, row) - least;
            if (range < 0)
                return THROW(call, E_BAD_ARGUMENT, "Next got a limit below its least value");
            RESULT(call, int32_t)
            [row] = (int32_t)(least + (int64_t)(sample(state, range) * (double)range));
        }
    }
    return true;
}

static bool any_seed(Call *call) {
    random_bytes(call->result.data, call->rows * sizeof(int32_t));
    return true;
}

const Member random_members[] = {
    STATIC(CS_SELF, CONSTRUCTOR, (), .kernel = any_seed, .safe = true, .varies = true),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT), .kernel = same_bytes, .safe = true),
    METHOD(CS_INT, "Next", (), .kernel = next, .required = 1),
    METHOD(CS_INT, "Next", (CS_INT), .kernel = next, .required = 1),
    METHOD(CS_INT, "Next", (CS_INT, CS_INT), .kernel = next, .required = 1),
    METHOD(CS_DOUBLE, "NextDouble", (), .kernel = next, .required = 1),
    {0},
};
