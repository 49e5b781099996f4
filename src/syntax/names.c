#include "syntax/names.h"

Names node_dotted_name(Arena *arena, const Node *node) {
    Names name =
        node->kind == NODE_MEMBER ? node_dotted_name(arena, node->operands.items[0]) : (Names){0};
    APPEND(arena, &name, node->name);
    return name;
}
