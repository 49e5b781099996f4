// A user's scalar function as a kernel. It runs each statement for all the rows that reach it.
#pragma once

#include "base/wire.h"
#include "expr/expr.h"

typedef struct Instruction Instruction;
typedef LIST(Instruction) Instructions;

struct Instruction {
    enum { DO_ASSIGN, DO_IF, DO_WHILE, DO_BREAK, DO_CONTINUE, DO_RETURN } kind;
    const Expr *value;  // Or the condition.
    size_t variable;
    Instructions body, otherwise;
};

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    Runtime *runtime;
    Ints ids;  // Of the variables as columns, parameters first.
    LIST(Type) types;
    Instructions body;  // Its last instruction returns.
} Program;

Kernel program_kernel;
extern const Portable portable_program;
