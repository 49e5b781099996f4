// The rows of usql.types and usql.columns.
#include "base/shape.h"
#include "bind/usql/catalog_rows.h"
#include "bind/usql/internal.h"

typedef struct {
    const char *name, *qualified_name;
    int bytes;  // -1 if values differ in size.
    int precision;
} BuiltInType;

enum { BUILT_IN_ARRAY = TYPE_BINARY + 1, BUILT_IN_MAP };

static const BuiltInType built_in_types[] = {
    [TYPE_BOOL] = {"bool", "System.Boolean", 1, 0},
    [TYPE_INT8] = {"sbyte", "System.SByte", 1, 3},
    [TYPE_UINT8] = {"byte", "System.Byte", 1, 3},
    [TYPE_INT16] = {"short", "System.Int16", 2, 5},
    [TYPE_UINT16] = {"ushort", "System.UInt16", 2, 5},
    [TYPE_INT32] = {"int", "System.Int32", 4, 10},
    [TYPE_UINT32] = {"uint", "System.UInt32", 4, 10},
    [TYPE_INT64] = {"long", "System.Int64", 8, 19},
    [TYPE_UINT64] = {"ulong", "System.UInt64", 8, 20},
    [TYPE_FLOAT] = {"float", "System.Single", 4, 7},
    [TYPE_DOUBLE] = {"double", "System.Double", 8, 15},
    [TYPE_DECIMAL] = {"decimal", "System.Decimal", 16, 38},
    [TYPE_CHAR] = {"char", "System.Char", 2, 0},
    [TYPE_TIMESTAMP] = {"DateTime", "System.DateTime", 8, 0},
    [TYPE_STRING] = {"string", "System.String", -1, 0},
    [TYPE_GUID] = {"Guid", "System.Guid", 16, 0},
    [TYPE_BINARY] = {"byte[]", "System.Byte[]", -1, 0},
    [BUILT_IN_ARRAY] = {"SQL.ARRAY", "Microsoft.Analytics.Types.Sql.SqlArray", -1, 0},
    [BUILT_IN_MAP] = {"SQL.MAP", "Microsoft.Analytics.Types.Sql.SqlMap", -1, 0},
};

static const BuiltInType *built_in_type(Type type) {
    if (type_is_foreign(type)) return &built_in_types[TYPE_STRING];
    if (type.kind == TYPE_PACKED)
        return &built_in_types[shape_kind(type) == SHAPE_SQL_MAP ? BUILT_IN_MAP : BUILT_IN_ARRAY];
    return &built_in_types[type.kind == TYPE_DATE ? TYPE_TIMESTAMP : type.kind];
}

static Value type_guid(Listing *l, const BuiltInType *type) {
    return GUID(l, "type %s", type->name);
}

bool usql_built_in_types(Listing *l) {
    enum { DBO_ID = 1, DECIMAL_SCALE = 18, PRECISE_AS_PARTS = 2 };
    for (int kind = 0; kind <= BUILT_IN_MAP; kind++) {
        const BuiltInType *type = &built_in_types[kind];
        if (!type->name) continue;
        bool is_complex = kind >= BUILT_IN_ARRAY, is_reference = type->bytes < 0;
        bool is_real = kind == TYPE_FLOAT || kind == TYPE_DOUBLE;
        ADD_ROW(l, type_guid(l, type), cell_word(type->name), cell_word("C#"),
                cell_word(type->qualified_name), schema_guid(l, DBO_ID), cell_number(!is_reference),
                cell_number(false), cell_number(true), cell_number(false), cell_number(is_complex),
                cell_number(type->precision), cell_number(kind == TYPE_DECIMAL ? DECIMAL_SCALE : 0),
                cell_number(is_reference), cell_number(is_complex ? PRECISE_AS_PARTS : !is_real),
                cell_number(true), cell_number(!is_complex && kind != TYPE_BINARY),
                cell_number(is_real));
    }
    return true;
}

static bool is_table_type(const CatalogEntry *e) {
    return e->definition && e->definition->kind == DEFINITION_TABLE_TYPE;
}

bool usql_table_types(Listing *l, const CatalogEntry *e) {
    if (is_table_type(e))
        ADD_ROW(l, object_guid(l, e), cell_text(e->name.table), cell_word("U-SQL"),
                cell_text(object_text(l->binder->arena, e->name)), schema_guid(l, e->schema_id),
                NULL_CELL, cell_number(true), cell_number(false), cell_number(true),
                cell_number(false), NULL_CELL, NULL_CELL, NULL_CELL, NULL_CELL, NULL_CELL,
                NULL_CELL, NULL_CELL);
    return true;
}

static void add_column(Listing *l, const CatalogEntry *e, ptrdiff_t place, Str name, Type type) {
    const BuiltInType *built_in = built_in_type(type);
    ADD_ROW(l, cell_text(name), object_guid(l, e), cell_number(place + 1), type_guid(l, built_in),
            cell_number(built_in->bytes));
}

bool usql_columns(Listing *l, const CatalogEntry *e) {
    Binder *b = l->binder;
    Columns stored = e->table ? e->table->columns : e->definition->columns;
    ColumnDefs declared = {0};
    if (is_table_type(e))
        TRY(bind_table_type(b, stored_code(b->arena, e->definition), l->rel.pos, &declared));
    EACH (column, stored) add_column(l, e, column - stored.items, column->name, column->type);
    EACH (column, declared)
        add_column(l, e, column - declared.items, column->name.text, column->type);
    return true;
}
