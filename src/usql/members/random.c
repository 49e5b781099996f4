// The class Random. A value is its seed, and each method gives that generator's first number.
#include <stdlib.h>

#include "base/runtime.h"
#include "usql/members/member.h"

// Knuth's subtractive generator, as .NET seeds it, only subtracts modulo 2^31 - 1. So its first
// number, and its second, is a multiple of the seed plus a constant.
static inline int32_t draw(int32_t seed, size_t place) {
    static const uint64_t factors[] = {1121899819, 630111683}, of_zero[] = {1559595546, 1755192844};
    uint64_t size = seed == INT32_MIN ? INT32_MAX : (uint64_t)abs(seed);
    return (int32_t)((factors[place] * size + of_zero[place]) % INT32_MAX);
}

// A range wider than an int takes its sign from a second draw.
static double sample(int32_t seed, int64_t range) {
    int32_t first = draw(seed, 0);
    if (range <= INT32_MAX) return first * (1.0 / INT32_MAX);
    double n = draw(seed, 1) % 2 ? first : -first;
    return (n + (INT32_MAX - 1)) / (2.0 * INT32_MAX - 1);
}

// NextDouble(), Next(), Next(limit) or Next(least, limit).
static bool next(Call *call) {
    EACH_ROW (row, call) {
        int32_t seed = call_int(call, 0, row);
        if (type_is_real(call->result.type)) {
            RESULT(call, double)[row] = sample(seed, 0);
        } else if (call->arg_count == 1) {
            RESULT(call, int32_t)[row] = draw(seed, 0);
        } else {
            int64_t least = call->arg_count == 3 ? call_int(call, 1, row) : 0;
            int64_t range = call_int(call, call->arg_count - 1, row) - least;
            if (range < 0)
                return THROW(call, E_BAD_ARGUMENT, "Next got a limit below its least value");
            RESULT(call, int32_t)
            [row] = (int32_t)(least + (int64_t)(sample(seed, range) * (double)range));
        }
    }
    return true;
}

// SplitMix64, since the system's generator is slow to give every row a seed.
static bool any_seed(Call *call) {
    uint64_t state;
    random_bytes(&state, sizeof state);
    for (size_t row = 0; row < call->rows; row++) {
        uint64_t n = state += 0x9E3779B97F4A7C15;
        n = (n ^ n >> 30) * 0xBF58476D1CE4E5B9;
        RESULT(call, uint32_t)[row] = (uint32_t)((n ^ n >> 27) * 0x94D049BB133111EB >> 32);
    }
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
