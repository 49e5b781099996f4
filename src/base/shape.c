#include "base/shape.h"

#include <pthread.h>

enum { BLOCK_SHAPES = 4096, MOST_BLOCKS = 16384, BUCKETS = 1024 };

typedef struct {
    ShapeKind kind;
    Columns parts;
    int32_t next;  // In its bucket.
} Shape;

// Blocks never move, so whoever has a shape's number reads it without the lock.
static struct {
    Arena *arena;
    Shape *blocks[MOST_BLOCKS];
    int32_t buckets[BUCKETS], count;
} known;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Shape *shape_at(int32_t number) {
    return &known.blocks[number / BLOCK_SHAPES][number % BLOCK_SHAPES];
}

static int32_t *bucket_of(ShapeKind kind, Columns parts) {
    uint32_t hash = kind;
    EACH (part, parts) {
        hash = 31 * (31 * hash + part->type.kind) + (uint32_t)part->type.shape;
        for (size_t i = 0; i < part->name.len; i++) hash = 31 * hash + (uint8_t)part->name.ptr[i];
    }
    return &known.buckets[hash % BUCKETS];
}

static bool is_shape(const Shape *shape, ShapeKind kind, Columns parts) {
    TRY(shape->kind == kind && shape->parts.count == parts.count);
    for (size_t i = 0; i < parts.count; i++) {
        const Column *a = &shape->parts.items[i], *b = &parts.items[i];
        TRY(type_same(a->type, b->type) && a->type.nullable == b->type.nullable &&
            str_equal(a->name, b->name));
    }
    return true;
}

static int32_t add_shape(ShapeKind kind, Columns parts, int32_t *bucket) {
    int32_t number = ++known.count;
    assert(number / BLOCK_SHAPES < MOST_BLOCKS);  // Memory runs out first.
    if (!known.arena) known.arena = arena_open(NULL);
    Shape **block = &known.blocks[number / BLOCK_SHAPES];
    if (!*block) *block = NEW_ARRAY(known.arena, Shape, BLOCK_SHAPES);
    Shape *shape = shape_at(number);
    *shape = (Shape){.kind = kind, .next = *bucket};
    EACH (part, parts) {
        APPEND(known.arena, &shape->parts,
               (Column){.name = str_copy(known.arena, part->name), .type = part->type});
    }
    return *bucket = number;
}

Type shape_type(ShapeKind kind, Columns parts) {
    pthread_mutex_lock(&lock);
    int32_t *bucket = bucket_of(kind, parts), number = *bucket;
    while (number && !is_shape(shape_at(number), kind, parts)) number = shape_at(number)->next;
    if (!number) number = add_shape(kind, parts, bucket);
    pthread_mutex_unlock(&lock);
    return (Type){.kind = TYPE_PACKED, .nullable = kind != SHAPE_PAIR, .shape = number};
}

ShapeKind shape_kind(Type type) {
    return type.kind == TYPE_PACKED && type.shape ? shape_at(type.shape)->kind : SHAPE_NONE;
}

Columns shape_parts(Type type) {
    return shape_kind(type) ? shape_at(type.shape)->parts : (Columns){0};
}

Type sequence_type(ShapeKind kind, Type element) {
    if (kind == SHAPE_ARRAY && element.kind == TYPE_UINT8 && !element.nullable)
        return NULLABLE(BINARY);
    return shape_type(kind, (Columns){&(Column){.type = element}, 1, 1});
}

Type pair_type(Type key, Type value) {
    Column parts[] = {{.name = STR("Key"), .type = key}, {.name = STR("Value"), .type = value}};
    return shape_type(SHAPE_PAIR, (Columns){parts, 2, 2});
}

bool type_is_foreign(Type type) {
    Columns parts = shape_parts(type);
    EACH (part, parts) {
        bool is_key = shape_kind(type) == SHAPE_PAIR && part == parts.items;
        if ((is_key && shape_kind(part->type)) || type_is_foreign(part->type)) return true;
    }
    return shape_kind(type) == SHAPE_STRUCT;
}
