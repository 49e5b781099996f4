#include "remote/receipt.h"

#include <xxhash.h>

#include "convert/unicode.h"

enum { ID, TABLE_NAME, SOURCE, VERSION, FINGERPRINT, TABLE_ID, MADE, WIDTH };

static Column columns[WIDTH] = {
    {.name = {"id", 2}, .type = {.kind = TYPE_INT64}},
    {.name = {"table_name", 10}, .type = {.kind = TYPE_STRING}},
    {.name = {"source_table", 12}, .type = {.kind = TYPE_STRING}},
    {.name = {"source_version", 14}, .type = {.kind = TYPE_INT64}},
    {.name = {"fingerprint", 11}, .type = {.kind = TYPE_STRING}},
    {.name = {"table_id", 8}, .type = {.kind = TYPE_STRING}},
    {.name = {"made_by_tarn", 12}, .type = {.kind = TYPE_INT16}},
};

static long long id_of(Str name) { return (long long)(XXH3_64bits(name.ptr, name.len) >> 1); }

static RemoteName receipts_beside(RemoteName table) {
    table.table = STR(RECEIPTS);
    return table;
}

static Str receipt_test(Remote *r, Arena *arena, RemoteName table) {
    return str_format(arena, "%.*s = %lld", STR_ARG(quote_name(arena, r, columns[ID].name)),
                      id_of(table.table));
}

bool take_turn(Remote *r, Arena *arena, Str name, Diag *diag) {
    Builder folded = {.arena = arena};
    builder_map_case(&folded, name, CASE_LOWER);
    return r->kind != SERVER_POSTGRESQL ||
           remote_executef(r, diag, "SELECT pg_advisory_xact_lock(%lld)",
                           id_of(builder_str(&folded)));
}

static bool make_receipts(Remote *r, Arena *arena, RemoteName name, Diag *diag) {
    RemoteTable found;
    for (int looks = 0; looks < 2; looks++) {
        TRY(!looks || take_turn(r, arena, name.table, diag));
        TRY(remote_look_for(r, arena, name, &found, diag));
        if (found.columns.count && str_equal(found.name.schema, name.schema)) return true;
    }
    Str create = sql_create_table(arena, r, name, (Columns){columns, WIDTH, WIDTH},
                                  (Ints){&(int){ID}, 1, 1});
    return remote_execute(r, create, diag);
}

bool receipt_open(Remote *r, Arena *arena, RemoteName table, Receipt *out, Diag *diag) {
    if (str_equal_fold(table.table, STR(RECEIPTS)))
        return FAIL(diag, E_NOT_PUBLISHABLE, NOWHERE,
                    "cannot publish as " RECEIPTS ": it is tarn's own");
    Str receipts = quote_table(arena, r, receipts_beside(table)),
        test = receipt_test(r, arena, table);
    Str made = quote_name(arena, r, columns[MADE].name);
    TRY(make_receipts(r, arena, receipts_beside(table), diag));
    TRY(remote_executef(r, diag, "UPDATE %.*s SET %.*s = %.*s WHERE %.*s", STR_ARG(receipts),
                        STR_ARG(made), STR_ARG(made), STR_ARG(test)));
    Builder query = {.arena = arena};
    for (size_t i = 0; i < WIDTH; i++) {
        builder_format(&query, "%s%.*s%s", i ? ", " : "SELECT ",
                       STR_ARG(quote_name(arena, r, columns[i].name)),
                       r->kind == SERVER_POSTGRESQL ? "::text" : "");
    }
    builder_format(&query, " FROM %.*s WHERE %.*s", STR_ARG(receipts), STR_ARG(test));
    TextRows rows;
    TRY(remote_query(r, arena, builder_str(&query), WIDTH, &rows, diag));
    *out = (Receipt){0};
    if (!rows.count) return true;
    const Str *cells = rows.items->items;
    *out = (Receipt){true,
                     cells[SOURCE],
                     cells[FINGERPRINT],
                     number_in(cells[VERSION]),
                     cells[TABLE_ID],
                     number_in(cells[MADE])};
    return true;
}

// Where there was no receipt to lock, the second of two publishers fails here, on the primary key.
bool receipt_write(Remote *r, Arena *arena, RemoteName table, const Receipt *receipt, Diag *diag) {
    RemoteName receipts = receipts_beside(table);
    Value values[WIDTH] = {[ID].integer = id_of(table.table),
                           [TABLE_NAME].text = table.table,
                           [SOURCE].text = receipt->source,
                           [VERSION].integer = receipt->version,
                           [FINGERPRINT].text = receipt->fingerprint,
                           [TABLE_ID].text = receipt->table_id,
                           [MADE].integer = receipt->made};
    Vector row[WIDTH];
    for (size_t i = 0; i < WIDTH; i++) {
        values[i].type = columns[i].type;
        row[i] = vector_new(arena, columns[i].type, 1);
        vector_set(&row[i], 0, &values[i]);
    }
    TRY(!receipt->exists || remote_executef(r, diag, "DELETE FROM %.*s WHERE %.*s",
                                            STR_ARG(quote_table(arena, r, receipts)),
                                            STR_ARG(receipt_test(r, arena, table))));
    return remote_start_write(r, ACT_INSERT, receipts, (Columns){columns, WIDTH, WIDTH}, (Ints){0},
                              diag) &&
           remote_write(r, row, 0, 1, diag) && remote_run(r, r->driver->end_write, diag);
}
