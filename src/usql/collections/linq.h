// LINQ's methods. Each passes its source through a pipeline of its lambdas, and then perhaps
// through a kernel on whole sequences.
#pragma once

#include "usql/collections/kernels.h"
#include "usql/collections/lambda.h"

// One call of a method.
typedef struct {
    const Site *at;
    const Function *function;  // With the method's name.
    const Expr *source;
    Nodes args;
    WrittenTypes type_arguments;
    int32_t comparison;  // That of a StringComparer, or NO_COMPARER.
} LinqCall;

enum { NO_COMPARER = -1 };

#define ARGUMENT(use, index) ((index) < (use)->args.count ? (use)->args.items[index] : NULL)
#define CALL(use, type, ...) \
    site_call((use)->at, (use)->function, type, EXPRS((use)->at->arena, __VA_ARGS__))
#define ANY_SEQUENCE(element) sequence_type(SHAPE_SEQUENCE, element)

static inline Type element_of(const Expr *sequence) { return sequence_element(sequence->type); }

// A stage under construction: a frame whose first variable is the element.
typedef struct {
    Site at;
    const Expr *source, *element;
    size_t parameter_count;
} OpenStage;

// linq_steps.c
OpenStage step_open(const Site *at, const Expr *source);
MUST_USE bool step_close(const OpenStage *step, StageKind kind, const Expr *body, const Expr **out);
// No argument stands for `x => x`.
MUST_USE bool apply_to(const Site *at, const Node *node, const Expr *value, const Expr **out);
// A lambda with two parameters gets the element's index too.
MUST_USE bool apply_indexed(OpenStage *step, const Node *node, const Expr **out);
// The source through a stage of the first argument, if there is one.
MUST_USE bool use_staged(const LinqCall *use, StageKind kind, const Expr **out);
const Expr *pipeline_slice(const Site *at, const Expr *source, StageKind kind, const Expr *count);
MUST_USE bool use_argument(const LinqCall *use, size_t index, Type type, const Expr **out);
// The first argument, a sequence like the source.
MUST_USE bool other_sequence(const LinqCall *use, const Expr **out);
// What equal strings have in common, under the comparer.
const Expr *match_key(const LinqCall *use, const Expr *e);
// Under a comparer that ignores case, each element becomes its key, or a pair with its key.
MUST_USE bool with_match_keys(const LinqCall *use, bool as_pairs, const Expr **sequence);
MUST_USE bool check_compared(const LinqCall *use, Type type);
bool refuse_elements(const LinqCall *use, Type type);

typedef bool Build(const LinqCall *use, const Expr **out);
// linq_values.c
Build linq_count, linq_exists, linq_pick, linq_element_at, linq_sum, linq_extreme, linq_find,
    linq_fold;
// linq_sequences.c
Build linq_stage, linq_slice, linq_copy, linq_cast, linq_default_if_empty, linq_pairwise, linq_set,
    linq_order, linq_zip, linq_select_many, linq_group, linq_dictionary, linq_join;
