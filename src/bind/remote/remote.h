// Binds what reaches other databases: their data sources and credentials, and their tables.
#pragma once

#include "bind/binder.h"
#include "catalog/versions.h"
#include "remote/remote.h"

// The property that holds a sealed password. It is empty if there was one that could not be kept.
#define SECRET_PROPERTY "SECRET"

// For a table whose server does not know its size.
enum { GUESSED_REMOTE_ROWS = 100000 };

typedef struct {
    Str location, user;
    Str sealed, owner;  // The password, with no `ptr` if there is none, and what it belongs to.
    bool pushes_filters;
} DataSource;

// What a REL_REMOTE reads.
typedef struct RemoteScan {
    DataSource source;
    RemoteName name;
    bool is_inferred;  // No one chose its columns' types, so no value may be rounded to fit.
    // The server's types are known only when the scan runs, so its conversions are typed then.
    const Language *language;
    Typer typer;
    Source *client_rows;  // In place of all that: the rows of a client's bulk load.
} RemoteScan;

// source.c

// Seals a credential's secret, or the password in a data source's URL.
MUST_USE bool seal_definition(Binder *b, Definition *d);
// `out->location` is empty if the data source is a place for files.
MUST_USE bool bind_remote_source(Binder *b, Str database, Str name, Pos pos, DataSource *out);
MUST_USE bool data_source_connect(Arena *arena, Runtime *runtime, const DataSource *source,
                                  Remote **out, Diag *diag);

// table.c

// Checks a new external table. If it declares no columns, it gets the server's.
MUST_USE bool define_remote_table(Binder *b, const Statement *s, const DataSource *source,
                                  Definition *table);
MUST_USE bool bind_remote_table(Binder *b, const Definition *table, const DataSource *source,
                                Pos pos, Rel **out);
Str remote_scan_name(Arena *arena, const Rel *scan);

// bulk.c. INSERT BULK; with null `rows` it only checks the table and the columns.
MUST_USE bool bind_bulk_load(Binder *b, const Statement *s, Source *rows);

// publish.c. The rows to delete, update and insert by `key`, as `publication_take_changes` wants.
Rel *bind_row_changes(Binder *b, FileChanges files, Ints key, Pos pos);
