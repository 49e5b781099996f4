#include "load/member_index.h"

#include <pthread.h>

#include "base/buffer.h"

enum { SHARE_OF_MEMORY = 32, MOST_PLACES_FOR_EACH = 8, FREE_PLACES = 1 << 16 };
static const int64_t ABSENT = INT64_MIN;

typedef struct {
    int64_t key, number;
} Member;

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    size_t most_bytes;
    pthread_mutex_t lock;  // Guards the rest.
    Buffer members;
    int64_t least, greatest;
} Gathering;

typedef struct {
    Function function;  // First, as above.
    int64_t least;
    uint64_t places;
    Buffer numbers;
} MemberIndex;

// Gives true for a member that no array can take.
static bool gather_members(Call *call) {
    Gathering *g = (Gathering *)call->function;
    pthread_mutex_lock(&g->lock);
    for (size_t row = 0; row < call->rows; row++) {
        Member member = {ARG(call, 0, int64_t)[row], ARG(call, 1, int64_t)[row]};
        RESULT(call, bool)[row] = false;
        if (vector_is_null(&call->args[0], row)) continue;
        if (vector_is_null(&call->args[1], row) || member.number == ABSENT ||
            g->members.len >= g->most_bytes) {
            RESULT(call, bool)[row] = true;
            continue;
        }
        *(Member *)buffer_extend(&g->members, sizeof member) = member;
        g->least = MIN(g->least, member.key);
        g->greatest = MAX(g->greatest, member.key);
    }
    pthread_mutex_unlock(&g->lock);
    return true;
}

static uint64_t place_of(const MemberIndex *index, int64_t key) {
    return (uint64_t)key - (uint64_t)index->least;
}

static bool find_numbers(Call *call) {
    const MemberIndex *index = (const MemberIndex *)call->function;
    const int64_t *numbers = (const int64_t *)index->numbers.ptr, *keys = ARG(call, 0, int64_t);
    int64_t *found = RESULT(call, int64_t);
    size_t rows = call->rows;
    // With no branch on what it reads, this loop waits for many places at once.
    for (size_t row = 0; row < rows; row++)
        found[row] = numbers[MIN(place_of(index, keys[row]), index->places)];
    for (size_t row = 0; row < rows; row++) {
        if (found[row] == ABSENT) vector_set_null(&call->result, row);
    }
    return true;
}

// One more place, past the last, answers for all keys outside the range.
static bool fill_index(MemberIndex *index, const Gathering *g) {
    const Member *members = (const Member *)g->members.ptr;
    size_t count = g->members.len / sizeof *members;
    index->least = g->least;
    uint64_t last = place_of(index, g->greatest);
    TRY(count && last < FREE_PLACES + count * MOST_PLACES_FOR_EACH &&
        last < g->most_bytes / sizeof(int64_t));
    index->places = last + 1;
    int64_t *numbers = buffer_extend(&index->numbers, (index->places + 1) * sizeof *numbers);
    for (size_t i = 0; i <= index->places; i++) numbers[i] = ABSENT;
    for (size_t i = 0; i < count; i++) {
        int64_t *number = &numbers[place_of(index, members[i].key)];
        TRY(*number == ABSENT);
        *number = members[i].number;
    }
    return true;
}

bool member_index_open(Load *l, Rel *members, const Expr *key, const Expr *number,
                       const Function **out) {
    static const Function count_true = {
        .name = "COUNT", .sql = "count_if($1)::BIGINT", .aggregate = true};
    Runtime *runtime = l->host->environment->runtime;
    Gathering *g = NEW(l->arena, Gathering);
    *g =
        (Gathering){{.name = "LOOKUP", .kernel = gather_members, .sees_null = true, .varies = true},
                    runtime->memory_bytes / SHARE_OF_MEMORY / l->lookups.count,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .least = INT64_MAX,
                    .greatest = INT64_MIN};
    MemberIndex *index = NEW(l->arena, MemberIndex);
    index->function = (Function){.name = "LOOKUP", .kernel = find_numbers, .safe = true};
    buffer_open(&g->members, l->arena, &runtime->budget);
    buffer_open(&index->numbers, l->arena, &runtime->budget);

    const Expr *misfits = rel_extend(
        l->binder->maker, &members,
        expr_call(l->arena, &g->function, TYPE(BOOL), EXPRS(l->arena, key, number), l->pos));
    misfits = expr_call(l->arena, &count_true, NULLABLE(INT64), EXPRS(l->arena, misfits), l->pos);
    Tuples answer;
    TRY(fetch_rows(l->binder, rel_group(l->binder->maker, members, EXPRS(l->arena, misfits), 0),
                   &answer));
    *out = !answer.items[0].items[0].integer && fill_index(index, g) ? &index->function : NULL;
    if (!*out) buffer_release(&index->numbers);
    buffer_release(&g->members);
    return true;
}
