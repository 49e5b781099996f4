#include "spark/program.h"

#include "plan/passes.h"

VertexProgram program_of(Arena *arena, const Fragment *fragment) {
    VertexProgram p = {0};
    EACH (scan, fragment->scans)
        APPEND(arena, &p.scans, (ProgramScan){scan->rel, scan->rel->notes->live});
    EACH (inflow, fragment->inflows) APPEND(arena, &p.inflows, (*inflow)->leaf);
    EACH (outflow, fragment->outflows)
        APPEND(arena, &p.outflows, (ProgramOutflow){(*outflow)->rows, (*outflow)->dealing});
    EACH (each, fragment->writes) {
        APPEND(arena, &p.writes, *each->write);
        p.writes.items[p.writes.count - 1].rows = each->rows;
    }
    return p;
}

Job program_job(Arena *arena, const VertexProgram *program) {
    Job job = {.maker.arena = arena};
    EACH (scan, program->scans) notes_of(arena, scan->rel)->live = scan->live;
    EACH (outflow, program->outflows) {
        APPEND(arena, &job.writes,
               (Write){WRITE_RESULT, outflow->rows->pos, .rows = outflow->rows, .uncounted = true});
    }
    EACH (write, program->writes) APPEND(arena, &job.writes, *write);
    return job;
}

void receive_into(Arena *arena, Rel *leaf, Strs parcels) {
    leaf->source =
        receiver_open(arena, fields_columns(arena, leaf->fields), parcels, leaf->in_order);
}

static void wire_scan(Wire *w, ProgramScan *s) {
    wire_rel(w, &s->rel);
    if (wire_check(w, s->rel)) WIRE_ARRAY(w, s->live, s->rel->fields.count, wire_bool);
}

static void wire_dealing(Wire *w, Dealing *d) {
    WIRE_STRUCT(Dealing, WIRE_NUMBER(w, d->kind), WIRE_NUMBER(w, d->parts),
                WIRE_NUMBER(w, d->width), WIRE_NUMBER(w, d->key_count),
                WIRE_POINTER(w, d->layout, wire_layout), WIRE_NUMBER(w, d->in_order));
}

static void wire_outflow(Wire *w, ProgramOutflow *o) {
    wire_rel(w, &o->rows);
    wire_dealing(w, &o->dealing);
}

static void wire_write(Wire *w, Write *write) {
    WIRE_NUMBER(w, write->kind);
    wire_pos(w, &write->pos);
    wire_rel(w, &write->rows);
}

void wire_program(Wire *w, VertexProgram *p) {
    WIRE_LIST(w, p->scans, wire_scan);
    WIRE_LIST(w, p->inflows, wire_rel);
    WIRE_LIST(w, p->outflows, wire_outflow);
    WIRE_LIST(w, p->writes, wire_write);
}

void wire_assignment(Wire *w, Assignment *a) {
    wire_str(w, &a->lake);
    wire_strs(w, &a->mounts);
    wire_int(w, &a->vertex);
    wire_strs(w, &a->shares);
    wire_strs(w, &a->pieces);
    wire_str(w, &a->errand);
}

static void wire_passed(Wire *w, Passed *p) {
    WIRE_STRUCT(Passed, WIRE_NUMBER(w, p->rows), WIRE_NUMBER(w, p->bytes),
                WIRE_NUMBER(w, p->nanoseconds));
}

void wire_report(Wire *w, VertexReport *r) {
    WIRE_NUMBER(w, r->seconds);
    WIRE_NUMBER(w, r->spilled_bytes);
    wire_strs(w, &r->scans);
    wire_strs(w, &r->pieces);
    wire_strs(w, &r->warnings);
    WIRE_LIST(w, r->passed, wire_passed);
}
