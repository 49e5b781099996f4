// The catalog's objects that hold no rows. They are part of the transaction, as tables are.
#pragma once

#include "catalog/catalog.h"

typedef enum {
    // These lie in a schema, where they share one set of names with each other and with tables.
    DEFINITION_VIEW,
    DEFINITION_PROCEDURE,
    DEFINITION_FUNCTION,
    DEFINITION_TABLE_FUNCTION,
    DEFINITION_EXTERNAL_TABLE,
    DEFINITION_TABLE_TYPE,
    DEFINITION_PACKAGE,
    DEFINITION_LOAD,
    // These lie in a database, so `name.schema` is empty. Each kind has its own names.
    DEFINITION_DATA_SOURCE,
    DEFINITION_FILE_FORMAT,
    DEFINITION_CREDENTIAL,
    DEFINITION_PRINCIPAL,
    DEFINITION_KINDS
} DefinitionKind;

typedef struct {
    Str key, value;
} Property;
typedef LIST(Property) Properties;

typedef struct {
    DefinitionKind kind;
    ObjectName name;
    Stamp stamp;  // The catalog fills it.
    Str text;     // A module's source.
    Columns columns;
    Properties properties;
} Definition;
typedef LIST(const Definition *) Definitions;

// `ptr` is null if there is no such property.
Str definition_property(const Definition *definition, const char *key);

// Those of a schema, or those that lie directly in a database.
MUST_USE bool catalog_list_definitions(Transaction *t, ObjectName parent, Definitions *out,
                                       Diag *diag);
// Ignores the case of the name's last part, and in a schema also `kind`. `*out` may be null.
MUST_USE bool catalog_find_definition(Transaction *t, ObjectName name, DefinitionKind kind,
                                      const Definition **out, Diag *diag);
// Copies `definition`. If it replaces `old`, which may have another name, it keeps that one's id.
// Any other object with its name is E_NAME_TAKEN.
MUST_USE bool catalog_define(Transaction *t, const Definition *definition, const Definition *old,
                             Diag *diag);
MUST_USE bool catalog_drop_definition(Transaction *t, const Definition *definition, Diag *diag);
