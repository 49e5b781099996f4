// What the files that cut a plan share. They build a second tree, with exchanges in it.
#pragma once

#include "plan/passes.h"
#include "plan/stages.h"
#include "spark/fragments.h"

// Later ones win when crews merge.
typedef enum { SITE_ANY, SITE_VERTICES, SITE_COORDINATOR } Site;

// The vertices of nodes that pass rows to one another without an exchange. Their number is settled
// last, so nothing before that depends on it.
typedef struct Crew Crew;
struct Crew {
    Crew *merged_into;
    Site site;
    bool is_single;      // It has one vertex. Every other crew's site is the vertices.
    bool is_fed;         // It gathers rows from vertices.
    const char *reason;  // For being single.
    double bytes;        // That it reads or receives.
    int most_vertices;   // That could have a share of them.
    Fragments waves;     // By level.
};

typedef struct Placed Placed;
typedef LIST(Placed *) Placeds;

// Each row lies on the vertex that these keys and its crew's size decide.
typedef struct {
    Exprs keys;
    const Layout *layout;  // Null for an exchange's own hash.
    uint64_t layout_id;
    Placed *scan;   // If not null, it holds only if this scan is shared by buckets.
    bool is_loose;  // It may not hold for all rows, and is good only for a table's writer.
} Arrangement;
typedef LIST(Arrangement) Arrangements;

// A node of the second tree. An exchange is a REL_RECEIVED that still has its sender as an input.
struct Placed {
    Rel *rel;
    Placeds inputs;
    Crew *crew;
    const void *origin;  // The plan's node or write that it was made for.
    Arrangements arrangements;
    const Expr *demand;  // Other rows need not be sent. It cannot fail, and may be null.
    double rows, field_bytes, fields;  // Guesses that err on the high side; the last of live ones.
    bool in_order;
    bool completes;      // Its rows are those of its origin.
    const char *halved;  // See Transfer.
    Sharing sharing;
    int turn;  // See FragmentScan.
    Dealing dealing;
    Exprs keys;  // Of an exchange.
    int level;   // Nodes of one crew and level are one fragment.
};

typedef struct Memo {
    int uses;
    Placed *placed;
    Arrangement wish;         // Where a writer above wants its rows; may have no keys.
    const Route *sort_route;  // Of a sort that need only hold within each vertex,
    Exprs sort_keys;          // with the route's keys over the sort's fields.
} Memo;

typedef struct {
    FragmentWrite write;
    Placed *rows;
} Root;

typedef struct {
    Arena *arena;
    RelMaker *maker;
    const Environment *environment;
    Sizing sizing;
    const void *origin;  // For the nodes that are made next.
    int turns;
    Placeds nodes;  // Inputs first.
    LIST(Root) roots;
} Cutter;

// crews.c

Crew *crew_of(const Placed *node);
int crew_vertices(const Cutter *c, const Crew *crew);
// Whether its rows are on several vertices, and are too many to be kept to one.
bool is_scattered(const Cutter *c, const Placed *node);
static inline double placed_bytes(const Placed *node) {
    return node->rows * node->fields * node->field_bytes;
}
// A node like `shape` over these inputs, whose crews become one.
Placed *placed_over(Cutter *c, const Rel *shape, Placeds inputs);
Placed *placed_above(Cutter *c, const Rel *shape, Placed *input);
// Without the rows that nothing wants.
Placed *narrowed(Cutter *c, Placed *input);
// The same rows in a new crew.
Placed *exchanged(Cutter *c, Placed *input, SendKind kind, Exprs keys);
Placed *rearranged(Cutter *c, Placed *input, Arrangement wanted);
// Brings the inputs to one place, which is the coordinator if `site` or one of them is.
void bring_together(Cutter *c, Placeds inputs, Site site, const char *reason, bool keeps_order);
Placed *in_one_place(Cutter *c, const Rel *shape, Placeds inputs, const char *reason);

// arrangements.c

// The arrangement over `fields`, which have the values `exprs`. False if they lack its keys.
bool carry_arrangement(Arena *arena, Arrangement *a, Exprs exprs, Fields fields);
// Whether rows with equal `keys` lie together.
bool covers(const Arrangement *a, Exprs keys);
// Finds one that covers the keys, and makes it hold.
const Arrangement *lies_together(const Placed *node, Exprs keys);
void rely_on(const Arrangement *a);
// By those of the keys that do not vary. With `spelled`, by what their collations' keys are made
// from, which is cheaper and outlasts them.
Arrangement by_keys(Arena *arena, Exprs keys, bool spelled);
// Whether rows of a join's sides that match lie on one vertex.
bool sides_meet(const Rel *join, const Arrangement *left, const Arrangement *right);
// Where the other side's rows must go to meet this side's. False if the keys do not say.
bool counterpart(Arena *arena, const Rel *join, int side, const Arrangement *own, Arrangement *out);
// Whether the rows lie where `wanted` would send them.
bool lies_as(const Arrangement *a, const Arrangement *wanted);

// place.c
Placed *place(Cutter *c, const Rel *rel);
// The scan on vertices whose rows the node only filters and projects, if nothing else uses them.
Placed *sole_scan(Placed *node);
bool node_varies(const Rel *rel);
// joins.c
Placed *place_join(Cutter *c, const Rel *join, Placeds inputs);
// groups.c
Placed *place_group(Cutter *c, const Rel *group, Placed *input);
// routes.c
// The rows where a write wants them. `keys` stand for the route's.
Placed *routed(Cutter *c, Placed *rows, const Route *route, Exprs keys);
// Places the rows of each write, and adds its root.
void place_writes(Cutter *c, const Job *job);
