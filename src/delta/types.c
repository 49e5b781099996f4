#include "delta/types.h"

#include "base/flavor.h"

Type delta_stored_type(Type declared) {
    Type stored = {.kind = declared.kind};
    switch (declared.kind) {
    case TYPE_UINT8: stored.kind = TYPE_INT16; break;
    case TYPE_UINT16:
    case TYPE_CHAR: stored.kind = TYPE_INT32; break;
    case TYPE_UINT32: stored.kind = TYPE_INT64; break;
    case TYPE_UINT64: stored = DECIMAL(20, 0); break;
    case TYPE_DECIMAL: stored = DECIMAL(declared.precision, declared.scale); break;
    case TYPE_PACKED: stored = declared; break;  // It stays packed until it is encoded.
    case TYPE_GUID: stored.kind = TYPE_STRING; break;
    default: break;
    }
    return type_nullable(stored, declared.nullable);
}

bool delta_type_extends(Type wider, Type type) {
    bool is_longer =
        type.kind != TYPE_PACKED && type.length && (!wider.length || wider.length > type.length);
    if (is_longer && !tsql_is_padded(type)) type.length = wider.length;
    return type_same(wider, type) && wider.nullable == type.nullable;
}
