// Describes the structs of `base`.
#include <stdio.h>

#include "base/shape.h"
#include "base/storage.h"
#include "base/wire.h"

// A shape's number holds in one process only, so it goes as its parts.
static void wire_shape(Wire *w, Type *type) {
    ShapeKind kind = wire_reads(w) ? SHAPE_NONE : shape_kind(*type);
    Columns parts = kind ? shape_parts(*type) : (Columns){0};
    WIRE_NUMBER(w, kind);
    if (kind) wire_columns(w, &parts);
    WIRE_LOCAL(w, type->shape, kind && wire_ok(w) ? shape_type(kind, parts).shape : 0);
}

void wire_type(Wire *w, Type *type) {
    WIRE_STRUCT(
        Type, WIRE_NUMBER(w, type->kind), WIRE_NUMBER(w, type->nullable),
        WIRE_NUMBER(w, type->precision), WIRE_NUMBER(w, type->scale), WIRE_NUMBER(w, type->flavor),
        WIRE_NUMBER(w, type->collation),
        WIRE_UNION(type->kind == TYPE_PACKED ? wire_shape(w, type) : wire_int(w, &type->length)));
    if (!wire_check(w, type->kind < TYPE_KINDS)) WIRE_LOCAL(w, type->kind, TYPE_NULL);
}

// A Func holds an address, which only the binder follows.
static void wire_content(Wire *w, Value *value) {
    if (value->null) return;
    if (shape_kind(value->type) == SHAPE_FUNCTION) {
        WIRE_LOCAL(w, value->text, STR(""));
    } else if (type_has_cells(value->type)) {
        wire_str(w, &value->text);
    } else if (type_is_real(value->type)) {
        WIRE_NUMBER(w, value->real);
    } else {
        WIRE_NUMBER(w, value->integer);
    }
}

void wire_value(Wire *w, Value *value) {
    WIRE_STRUCT(Value, WIRE_AS(w, value->type, wire_type), WIRE_NUMBER(w, value->null),
                WIRE_UNION(wire_content(w, value)));
}

void wire_values(Wire *w, Values *values) { WIRE_LIST(w, *values, wire_value); }

static void wire_storage(Wire *w, ColumnStorage *s) {
    WIRE_STRUCT(ColumnStorage, WIRE_NUMBER(w, s->mapping), WIRE_STR(w, s->name),
                WIRE_NUMBER(w, s->id), WIRE_NUMBER(w, s->widened), WIRE_NUMBER(w, s->form),
                WIRE_LIST(w, s->parts, wire_storage));
}

static void wire_identity(Wire *w, Identity *identity) {
    WIRE_STRUCT(Identity, WIRE_NUMBER(w, identity->seed), WIRE_NUMBER(w, identity->step));
}

void wire_column(Wire *w, Column *c) {
    WIRE_STRUCT(Column, WIRE_STR(w, c->name), WIRE_AS(w, c->type, wire_type),
                WIRE_STR(w, c->default_text), WIRE_STR(w, c->default_name),
                WIRE_AS(w, c->identity, wire_identity), WIRE_NUMBER(w, c->upper_case),
                WIRE_POINTER(w, c->storage, wire_storage));
}

void wire_columns(Wire *w, Columns *columns) { WIRE_LIST(w, *columns, wire_column); }

// From 1.
static size_t number_script(WireEnd *end, const Script *script) {
    for (size_t number = end->scripts.count; number; number--) {
        if (end->scripts.items[number - 1] == script) return number;
    }
    APPEND(end->arena, &end->scripts, script);
    return end->scripts.count;
}

// An empty script stands in for one that only the other end has.
static void wire_script(Wire *w, const Script **script) {
    enum { MOST_SCRIPTS = 1 << 24 };
    WireEnd *end = wire_end(w);
    size_t number = !wire_reads(w) && *script ? number_script(end, *script) : 0;
    wire_size(w, &number);
    if (!wire_reads(w) || !wire_check(w, number <= MOST_SCRIPTS)) return;
    while (end->scripts.count < number)
        APPEND(end->arena, &end->scripts, CLONE(end->arena, (Script){STR(""), .text = STR("")}));
    *script = number ? end->scripts.items[number - 1] : NULL;
}

void wire_pos(Wire *w, Pos *pos) {
    WIRE_STRUCT(Pos, WIRE_AS(w, pos->script, wire_script), WIRE_NUMBER(w, pos->offset));
}

static void wire_chars(Wire *w, char *room, size_t size) {
    const char *text = room;
    wire_c_text(w, &text);
    if (wire_reads(w)) snprintf(room, size, "%s", text ? text : "");
}

void wire_diag(Wire *w, Diag *diag) {
    static_assert(offsetof(Diag, message) == offsetof(Diag, number) + sizeof(int) &&
                      sizeof(Diag) - offsetof(Diag, trail) < sizeof diag->trail + sizeof(void *),
                  "describe the new member");
    WIRE_NUMBER(w, diag->code);
    wire_pos(w, &diag->pos);
    wire_int(w, &diag->number);
    wire_chars(w, diag->message, sizeof diag->message);
    wire_chars(w, diag->hint, sizeof diag->hint);
    wire_chars(w, diag->trail, sizeof diag->trail);
}
