// Joins, groupings and sorts can spill, but each thread needs some memory that cannot. So little
// memory means few threads, and large ones take turns in a shared DuckDB.
#include <unistd.h>

#include "engine/internal.h"

enum { SLOT_BYTES_FOR_A_THREAD = 64 << 20, LARGE_ROWS = 250000, PAUSE_US = 2000 };

int count_threads(size_t memory_bytes, int threads) {
    return (int)MIN(MAX(memory_bytes / SLOT_BYTES_FOR_A_THREAD, 2), (size_t)threads);
}

int count_slots(size_t memory_bytes, int threads) {
    return (int)MAX(memory_bytes / SLOT_BYTES_FOR_A_THREAD / (size_t)threads, 1);
}

static bool is_large(const Pipeline *pipeline) {
    TRY(pipeline->holds_rows);
    EACH (node, pipeline->nodes) {
        if ((*node)->notes->estimated_rows >= LARGE_ROWS) return true;
    }
    return false;
}

static bool try_slot(Database *database) {
    int free = atomic_load(&database->free_slots);
    return free && atomic_compare_exchange_strong(&database->free_slots, &free, free - 1);
}

bool request_take_slot(Request *r, const Pipeline *pipeline, Diag *diag) {
    if (!r->engine->shares || !is_large(pipeline)) return true;
    while (!try_slot(r->engine->database)) {
        TRY(runtime_check(r->engine->runtime, diag));
        usleep(PAUSE_US);
    }
    r->has_slot = true;
    return true;
}

void request_leave_slot(Request *r) {
    if (r->has_slot && atomic_exchange(&r->has_slot, false)) r->engine->database->free_slots++;
}
