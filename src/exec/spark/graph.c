// Turns the fragments of one phase into waves for Spark, and takes in what their vertices report.
#include "exec/spark/coordinator.h"

// Each list has an item for each vertex.
typedef LIST(Strs) PerVertex;

// One wave of the graph.
typedef struct {
    Fragment *fragment;     // Null if the coordinator supplies it.
    VertexReport *reports;  // By vertex.
    int vertices_done;
    PerVertex shares;  // Of each scan, in the order of its rows.
} Launched;

typedef struct {
    Collector collector;  // First, so that its callbacks can find the rest.
    Coordinator *coordinator;
    Arena *arena;
    Waves waves;
    LIST(Launched) launched;
} Graph;

static Port port_of(const Graph *g, const Transfer *t) {
    Port port = {0, REPORT_PORT + 1};
    assert(g->launched.items);
    while (g->launched.items[port.wave].fragment != t->from) port.wave++;
    for (Transfer **other = t->from->outflows.items; *other != t; other++) port.port++;
    return port;
}

static bool supply(Graph *g, const Transfer *t, Port *out, Diag *diag) {
    Wave wave = {.name = STR("rows from the coordinator")};
    Strs parcels;
    TRY(depot_parcels(t->depot, &parcels, diag));
    EACH (parcel, parcels)
        APPEND(g->arena, &wave.supplied, (Parcel){0, parcel_label(*parcel).part, *parcel});
    *out = (Port){(int)g->waves.count, 0};
    APPEND(g->arena, &g->waves, wave);
    PUSH(g->arena, &g->launched);
    return true;
}

static Strs vertex_items(Arena *arena, PerVertex lists, int vertex) {
    Strs items = {0};
    EACH (list, lists) APPEND(arena, &items, list->items[vertex]);
    return items;
}

static Strs vertex_shares(Arena *arena, const Fragment *f, PerVertex shares, int vertex) {
    Strs own = {0};
    for (size_t i = 0; i < shares.count; i++) {
        int turn = f->scans.items[i].turn % f->vertices;
        APPEND(arena, &own, shares.items[i].items[(vertex + f->vertices - turn) % f->vertices]);
    }
    return own;
}

static bool write_tasks(Graph *g, const Fragment *f, Wave *wave, PerVertex *shares, Diag *diag) {
    const Coordinator *c = g->coordinator;
    PerVertex pieces = {0};
    VertexProgram program = program_of(g->arena, f);
    Wire *w = wire_writer(g->arena, c->end);
    wire_program(w, &program);
    EACH (scan, f->scans) {
        TRY(diag_at(
            diag, scan->planned->pos,
            scan_shares(g->arena, &c->work->environment, scan->planned, scan->sharing, f->vertices,
                        prober_for(c, scan->planned), PUSH(g->arena, shares), diag)));
    }
    EACH (each, f->writes)
        TRY(diag_at(diag, each->write->pos,
                    spread_put(each->spread, f->vertices, w, PUSH(g->arena, &pieces), diag)));
    TRY(wire_finish(w, &wave->program, diag));
    for (Assignment a = c->lake; a.vertex < f->vertices; a.vertex++) {
        a.shares = vertex_shares(g->arena, f, *shares, a.vertex);
        a.pieces = vertex_items(g->arena, pieces, a.vertex);
        TRY(assign_task(c, wave, a, diag));
    }
    return true;
}

static bool add_wave(Graph *g, Fragment *f, Diag *diag) {
    Wave wave = {str_format(g->arena, "wave %d", f->number), .varies = f->varies};
    EACH (each, f->inflows) {
        const Transfer *t = *each;
        Inflow *inflow = PUSH(g->arena, &wave.inflows);
        inflow->kind = t->dealing.kind == SEND_BROADCAST ? INFLOW_BROADCAST : INFLOW_SHUFFLE;
        if (t->depot) TRY(supply(g, t, &inflow->from, diag));
        if (!t->depot) inflow->from = port_of(g, t);
    }
    PerVertex shares = {0};
    TRY(write_tasks(g, f, &wave, &shares, diag));
    APPEND(g->arena, &g->collector.collected, (Port){(int)g->waves.count, REPORT_PORT});
    APPEND(g->arena, &g->waves, wave);
    APPEND(g->arena, &g->launched,
           (Launched){f, .reports = NEW_ARRAY(g->arena, VertexReport, (size_t)f->vertices),
                      .shares = shares});
    EACH (outflow, f->outflows) {
        if ((*outflow)->depot) APPEND(g->arena, &g->collector.collected, port_of(g, *outflow));
    }
    return true;
}

static bool take_parcel(Collector *collector, Port from, int task, Str bytes, Diag *diag) {
    Graph *g = (Graph *)collector;
    const Launched *wave = &g->launched.items[from.wave];
    if (from.port != REPORT_PORT) {
        Post *depot = wave->fragment->outflows.items[from.port - REPORT_PORT - 1]->depot;
        return depot->take(depot, bytes, diag);
    }
    Wire *w = wire_reader(g->arena, g->coordinator->end, bytes);
    wire_report(w, &wave->reports[task]);
    return wire_finish(w, NULL, diag);
}

static void place_failure(Collector *collector, int wave, Str note, Diag *diag) {
    (void)wave;
    Graph *g = (Graph *)collector;
    if (note.len) wire_pos(wire_reader(g->arena, g->coordinator->end, note), &diag->pos);
}

static void note_advance(Collector *collector, int wave, int tasks_done) {
    Graph *g = (Graph *)collector;
    int done = 0;
    g->launched.items[wave].vertices_done = tasks_done;
    EACH (each, g->launched) done += each->fragment ? each->vertices_done : 0;
    tell_progress(g->coordinator, done);
}

static void warn_once(Coordinator *c, Str warning) {
    EACH (given, c->warnings) {
        if (str_equal(*given, warning)) return;
    }
    APPEND(c->arena, &c->warnings, warning);
    runtime_warn(c->work->connection->runtime, "%.*s", STR_ARG(warning));
}

static void add_up(Coordinator *c, Fragment *f, const VertexReport *report) {
    f->seconds += report->seconds;
    f->longest_seconds = MAX(f->longest_seconds, report->seconds);
    f->spilled_bytes += report->spilled_bytes;
    const Passed *passed = report->passed.items;
    EACH (outflow, f->outflows) {
        (*outflow)->rows_sent += passed->rows;
        (*outflow)->bytes_sent += passed++->bytes;
    }
    EACH (each, f->writes) {
        Meter *meter = write_meter(c->measures, each->write);
        meter->rows += passed->rows;
        meter->nanoseconds += passed++->nanoseconds;
    }
    EACH (warning, report->warnings) warn_once(c, *warning);
}

static bool finish_scan(const Graph *g, const Launched *wave, size_t place, Diag *diag) {
    const Coordinator *c = g->coordinator;
    const Fragment *f = wave->fragment;
    const Rel *scan = f->scans.items[place].planned;
    Meter *meter = &c->measures->sources[scan->notes->number];
    Source totals = {.rows_read = scan->notes->scan.rows};
    Strs reports = {0};
    for (int i = 0, turn = f->scans.items[place].turn; i < f->vertices; i++)
        APPEND(g->arena, &reports, wave->reports[(i + turn) % f->vertices].scans.items[place]);
    if (scan->kind == REL_EXTRACT)
        TRY(diag_at(diag, scan->pos,
                    scan_finish(g->arena, &c->work->environment, scan, reports, &totals, diag)));
    meter->rows = totals.rows_read;
    count_source(meter, &totals);
    return true;
}

static bool finish_write(const Graph *g, const Launched *wave, size_t place, Diag *diag) {
    const Coordinator *c = g->coordinator;
    const FragmentWrite *each = &wave->fragment->writes.items[place];
    Sink totals = {0};
    Strs reports = {0};
    for (int i = 0; i < wave->fragment->vertices; i++)
        APPEND(g->arena, &reports, wave->reports[i].pieces.items[place]);
    TRY(diag_at(diag, each->write->pos, spread_finish(each->spread, reports, &totals, diag)));
    count_sink(c->work, write_meter(c->measures, each->write), each->write, &totals);
    return true;
}

static bool fail_as_one_reader(const Graph *g, Diag *diag) {
    const Coordinator *c = g->coordinator;
    EACH (wave, g->launched) {
        for (size_t i = 0; i < wave->shares.count; i++) {
            const Rel *scan = wave->fragment->scans.items[i].planned;
            scan_find_failure(g->arena, &c->work->environment, scan, wave->shares.items[i],
                              prober_for(c, scan), diag);
        }
    }
    return false;
}

// Only the reports of a scan show whether it has rejected too many rows. So scans come first.
static bool take_reports(const Graph *g, Diag *diag) {
    EACH (wave, g->launched) {
        Fragment *f = wave->fragment;
        for (int i = 0; f && i < f->vertices; i++) add_up(g->coordinator, f, &wave->reports[i]);
        for (size_t i = 0; f && i < f->scans.count; i++) TRY(finish_scan(g, wave, i, diag));
    }
    EACH (wave, g->launched) {
        Fragment *f = wave->fragment;
        for (size_t i = 0; f && i < f->writes.count; i++) TRY(finish_write(g, wave, i, diag));
        if (f) f->has_run = true;
    }
    return true;
}

bool run_graph(Coordinator *c, int phase, Diag *diag) {
    Graph g = {{.take = take_parcel, .failed = place_failure, .advanced = note_advance},
               c,
               .arena = c->arena};
    EACH (fragment, c->fragments) {
        if ((*fragment)->phase == phase) TRY(add_wave(&g, *fragment, diag));
    }
    if (!g.waves.count) return true;
    return run_waves(c, g.waves, &g.collector, diag) ? take_reports(&g, diag)
                                                     : fail_as_one_reader(&g, diag);
}
