// The class Random. A value is its seed, and each method gives that generator's first number.
#include <stdlib.h>

#include "base/runtime.h"
#include "usql/members/member.h"

enum { STATE_SIZE = 55, SHORT_LAG = 21, LONG_LAG = 24, LANES = 4 };

// Seeding takes 274 steps, so several rows' generators take them together.
typedef int32_t Numbers __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef uint32_t Unsigned __attribute__((vector_size(sizeof(Numbers))));

static inline Numbers difference(Numbers a, Numbers b) {
    Numbers n = (Numbers)((Unsigned)a - (Unsigned)b);
    return n + (n >> 31 & INT32_MAX);
}

// The first two numbers of Knuth's subtractive generator, seeded as .NET does. Unrolled, it drops
// the steps that neither depends on.
static void draw(const int32_t *seeds, size_t count, Numbers drawn[2]) {
    Numbers state[STATE_SIZE + 1], next = (Numbers){0} + 1, last = {0};
    for (size_t i = 0; i < count; i++)
        last[i] = 161803398 - (seeds[i] == INT32_MIN ? INT32_MAX : abs(seeds[i]));
    state[STATE_SIZE] = last;
#pragma GCC unroll 54
    for (int i = 1; i < STATE_SIZE; i++) {
        Numbers *place = &state[SHORT_LAG * i % STATE_SIZE];
        *place = next;
        next = difference(last, next);
        last = *place;
    }
#pragma GCC unroll 220
    for (int step = 0; step < 4 * STATE_SIZE; step++) {
        Numbers *place = &state[step % STATE_SIZE + 1];
        *place = difference(*place, state[(step + STATE_SIZE - LONG_LAG) % STATE_SIZE + 1]);
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        Numbers n = difference(state[i + 1], state[i + 1 + SHORT_LAG]);
        drawn[i] = n + (n == INT32_MAX);  // True is -1.
    }
}

// A range wider than an int takes its sign from a second draw.
static double sample(const Numbers drawn[2], size_t lane, int64_t range) {
    int32_t first = drawn[0][lane];
    if (range <= INT32_MAX) return first * (1.0 / INT32_MAX);
    double n = drawn[1][lane] % 2 ? first : -first;
    return (n + (INT32_MAX - 1)) / (2.0 * INT32_MAX - 1);
}

// NextDouble(), Next(), Next(limit) or Next(least, limit).
static bool next(Call *call) {
    Numbers drawn[2] = {0};
    for (size_t row = 0; row < call->rows; row++) {
        size_t lane = row % LANES;
        if (!lane) draw(ARG(call, 0, int32_t) + row, MIN(call->rows - row, LANES), drawn);
        if (vector_is_null(&call->result, row)) continue;
        if (type_is_real(call->result.type)) {
            RESULT(call, double)[row] = sample(drawn, lane, 0);
        } else if (call->arg_count == 1) {
            RESULT(call, int32_t)[row] = drawn[0][lane];
        } else {
            int64_t least = call->arg_count == 3 ? call_int(call, 1, row) : 0;
            int64_t range = call_int(call, call->arg_count - 1, row) - least;
            if (range < 0)
                return THROW(call, E_BAD_ARGUMENT, "Next got a limit below its least value");
            RESULT(call, int32_t)
            [row] = (int32_t)(least + (int64_t)(sample(drawn, lane, range) * (double)range));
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
