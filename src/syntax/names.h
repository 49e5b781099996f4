// Reads names out of expressions.
#pragma once

#include "syntax/tree.h"

// The parts of a NODE_NAME or of a chain of NODE_MEMBERs.
Names node_dotted_name(Arena *arena, const Node *node);
