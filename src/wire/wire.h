// wire: parts of a plan as bytes, for another process of the same program.
// Invariants:
//   1. What is put twice into one encoder (a node, expression, table or script) is written once,
//      and comes back as one object.
//   2. Field ids and positions come back as they were.
#pragma once

#include "plan/plan.h"

typedef struct Encoder Encoder;
typedef struct Decoder Decoder;

// `environment` is the job's, whose scripts and lake the bytes refer to.
Encoder *encoder_open(Arena *arena, const Environment *environment);
Str encoder_bytes(Encoder *e);
// What is decoded lives in `arena`, may borrow from `bytes`, and uses the environment's runtime,
// store, evaluator and Parquet reader. It needs no transaction.
Decoder *decoder_open(Arena *arena, const Environment *environment, Str bytes);
// After a fault, every `get` gives something harmless, and this fails.
MUST_USE bool decoder_check(const Decoder *d, Diag *diag);

void put_number(Encoder *e, int64_t number);
int64_t get_number(Decoder *d);
void put_str(Encoder *e, Str bytes);
Str get_str(Decoder *d);
void put_type(Encoder *e, Type type);
Type get_type(Decoder *d);
void put_value(Encoder *e, const Value *value);
Value get_value(Decoder *d);
void put_pos(Encoder *e, Pos pos);
Pos get_pos(Decoder *d);
void put_expr(Encoder *e, const Expr *expr);  // May be null.
const Expr *get_expr(Decoder *d);
void put_layout(Encoder *e, const Layout *layout);
Layout get_layout(Decoder *d);
void put_table(Encoder *e, const Table *table);  // Without its files.
const Table *get_table(Decoder *d);
// With its inputs, and without notes. A scan has no files until it takes its share (wire/shares.h),
// and a REL_RECEIVED no source.
void put_rel(Encoder *e, const Rel *rel);
Rel *get_rel(Decoder *d);

// Whether another process can compute it. For a node, this is about its own expressions and its
// scan, not its inputs. What cannot travel is computed by the coordinator.
bool wire_carries_expr(const Environment *environment, const Expr *e);
bool wire_carries(const Environment *environment, const Rel *node);
