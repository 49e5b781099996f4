// Describes how a plan ran on Spark: its waves, what they sent, and which stages each ran.
#include "exec/record/internal.h"
#include "spark/fragments.h"

// The planner's stage that has this node or write; null if none has.
static const Stage *stage_with(const Sketch *d, const void *work) {
    EACH (stage, d->stages) {
        if (stage->write == work) return stage;
        EACH (node, stage->nodes) {
            if (*node == work) return stage;
        }
    }
    return NULL;
}

static void add_count(json_t *object, const char *key, uint64_t count) {
    json_set_count(object, key, (uint64_t)json_get_integer(object, key) + count);
}

static json_t *send_json(const Sketch *d, const Transfer *t, size_t first_id) {
    static const char *const kinds[] = {
        [SEND_GATHER] = "gather",   [SEND_BROADCAST] = "broadcast", [SEND_FORWARD] = "keep",
        [SEND_IN_TURN] = "deal",    [SEND_BY_HASH] = "hash",        [SEND_BY_BUCKETS] = "buckets",
        [SEND_BY_NUMBER] = "target"};
    json_t *object = json_pack("{sI ss ss*}", "to", (json_int_t)first_id + t->to->number, "by",
                               kinds[t->dealing.kind], "partial", t->halved);
    const Stage *taker = stage_with(d, t->taker);
    if (taker) json_set_count(object, "stage", stage_id(d, taker));
    if (!t->from->has_run) return object;
    json_set_count(object, "rows", t->rows_sent);
    json_set_count(object, "bytes", t->bytes_sent);
    return object;
}

// A stage that was cut in two belongs to the wave that completes its first node.
static json_t *claim_stages(const Sketch *d, const Fragment *f, size_t id) {
    json_t *ids = json_array();
    EACH (work, f->work) {
        const Stage *stage = stage_with(d, *work);
        if (!stage || (!stage->write && stage->nodes.items[0] != *work)) continue;
        json_array_append_new(ids, json_integer((json_int_t)stage_id(d, stage)));
        json_t *ran = json_pack("{sI si si}", "wave", (json_int_t)id, "vertices", f->vertices,
                                "shuffle_bytes", 0);
        if (f->has_run) json_object_set_new(ran, "seconds", json_real(f->seconds));
        json_object_set_new(stage_json(d, stage), "spark", ran);
    }
    return ids;
}

static json_t *wave_json(const Sketch *d, const Fragment *f, size_t first_id) {
    size_t id = first_id + (size_t)f->number;
    json_t *sends = json_array();
    EACH (outflow, f->outflows) json_array_append_new(sends, send_json(d, *outflow, first_id));
    json_t *object =
        json_pack("{sI ss si ss* so so}", "id", (json_int_t)id, "on",
                  in_coordinator(f) ? "coordinator" : "vertices", "vertices", f->vertices, "reason",
                  f->reason, "stages", claim_stages(d, f, id), "sends", sends);
    if (!f->has_run) return object;
    json_object_update_new(
        object, json_pack("{sf sf}", "seconds", f->seconds, "longest_seconds", f->longest_seconds));
    if (f->spilled_bytes) json_set_count(object, "spilled_bytes", f->spilled_bytes);
    return object;
}

void add_waves(const Sketch *d) {
    Fragments all = {d->measures->fragments, d->measures->fragment_count, 0};
    if (!all.count) return;
    if (!json_object_get(d->graph, "waves")) json_object_set_new(d->graph, "waves", json_array());
    json_t *waves = json_object_get(d->graph, "waves");
    size_t first_id = json_array_size(waves);
    EACH (fragment, all) json_array_append_new(waves, wave_json(d, *fragment, first_id));
    EACH (fragment, all) {
        EACH (inflow, (*fragment)->inflows) {
            const Stage *taker = stage_with(d, (*inflow)->taker);
            json_t *ran = taker ? json_object_get(stage_json(d, taker), "spark") : NULL;
            if (ran) add_count(ran, "shuffle_bytes", (*inflow)->bytes_sent);
        }
    }
}
