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

// Knuth's subtractive generator, seeded as .NET does.
static void seed_state(const int32_t *seeds, size_t count, Numbers state[STATE_SIZE + 1]) {
    Numbers next = (Numbers){0} + 1, last = {0};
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
    for (int round = 0; round < 4; round++) {
#pragma GCC unroll 55
        for (int i = 1; i <= STATE_SIZE; i++)
            state[i] =
                difference(state[i], state[(i + STATE_SIZE - LONG_LAG - 1) % STATE_SIZE + 1]);
    }
}

static int32_t draw(const Numbers *state, size_t lane, int number) {
    int32_t n = difference(state[number], state[number + SHORT_LAG])[lane];
    return n - (n == INT32_MAX);
}

// A range wider than an int takes its sign from a second draw.
static double sample(const Numbers *state, size_t lane, int64_t range) {
    int32_t first = draw(state, lane, 1);
    if (range <= INT32_MAX) return first * (1.0 / INT32_MAX);
    double n = draw(state, lane, 2) % 2 ? first : -first;
    return (n + (INT32_MAX - 1)) / (2.0 * INT32_MAX - 1);
}

// NextDouble(), Next(), Next(limit) or Next(least, limit).
static bool next(Call *call) {
    Numbers state[STATE_SIZE + 1] = {0};
    for (size_t row = 0; row < call->rows; row++) {
        size_t lane = row % LANES;
        if (!lane) seed_state(ARG(call, 0, int32_t) + row, MIN(call->rows - row, LANES), state);
        if (vector_is_null(&call->result, row)) continue;
        if (type_is_real(call->result.type)) {
            RESULT(call, double)[row] = sample(state, lane, 0);
        } else if (call->arg_count == 1) {
            RESULT(call, int32_t)[row] = draw(state, lane, 1);
        } else {
            int64_t least = call->arg_count == 3 ? call_int(call, 1, row) : 0;
            int64_t range = call_int(call, call->arg_count - 1, row) - least;
            if (range < 0)
                return THROW(call, E_BAD_ARGUMENT, "Next got a limit below its least value");
            RESULT(call, int32_t)
            [row] = (int32_t)(least + (int64_t)(sample(state, lane, range) * (double)range));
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
