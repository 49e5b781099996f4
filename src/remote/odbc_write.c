// Writes rows to ODBC as arrays of parameters of one prepared statement.
#include "remote/odbc.h"

enum { LONGEST_SHORT_VALUE = 4000 };

bool odbc_start_write(Remote *r) {
    Builder sql = {.arena = r->request};
    Str table = r->writing.table;
    if (r->writing.act == ACT_INSERT) {
        builder_format(&sql, "INSERT INTO %.*s (%.*s) VALUES (?", STR_ARG(table),
                       STR_ARG(sql_written_columns(r)));
        for (size_t i = 1; i < r->writing.columns.count; i++) builder_add(&sql, STR(", ?"));
        builder_char(&sql, ')');
        return odbc_run(r, builder_str(&sql), true);
    }
    if (r->writing.act == ACT_DELETE) {
        builder_format(&sql, "DELETE FROM %.*s", STR_ARG(table));
    } else {
        builder_format(&sql, "UPDATE %.*s SET %.*s", STR_ARG(table),
                       STR_ARG(sql_pairs(r, false, NULL)));
    }
    builder_format(&sql, " WHERE %.*s", STR_ARG(sql_pairs(r, true, NULL)));
    return odbc_run(r, builder_str(&sql), true);
}

static SQLSMALLINT parameter_type(const OdbcBlock *block) {
    bool is_long = block->width > LONGEST_SHORT_VALUE;
    if (block->form == SQL_C_BINARY) return is_long ? SQL_LONGVARBINARY : SQL_VARBINARY;
    if (block->form == SQL_C_WCHAR) return is_long ? SQL_WLONGVARCHAR : SQL_WVARCHAR;
    return is_long ? SQL_LONGVARCHAR : SQL_VARCHAR;
}

// `cells` are a column's, with a row's length between them.
static bool bind_column(Remote *r, Arena *arena, const Str *cells, size_t rows, Type type,
                        SQLUSMALLINT number) {
    Odbc *o = r->state;
    OdbcBlock block = {odbc_text_form(o, type), .sizes = NEW_ARRAY(arena, SQLLEN, rows)};
    size_t stride = r->writing.columns.count, longest = 1;
    bool is_wide = block.form == SQL_C_WCHAR;
    for (size_t row = 0; row < rows; row++) longest = MAX(longest, cells[row * stride].len);
    block.width = (longest + 1) << is_wide;
    block.bytes = arena_alloc(arena, block.width * rows);
    for (size_t row = 0; row < rows; row++) {
        Str cell = cells[row * stride];
        if (cell.ptr && is_wide) cell = odbc_widen(arena, cell);
        if (cell.ptr) memcpy(block.bytes + row * block.width, cell.ptr, cell.len);
        block.sizes[row] = cell.ptr ? (SQLLEN)cell.len : SQL_NULL_DATA;
    }
    return odbc_check(r, odbc.SQLBindParameter(o->statement, number, SQL_PARAM_INPUT, block.form,
                                               parameter_type(&block), longest, 0, block.bytes,
                                               (SQLLEN)block.width, block.sizes));
}

// A driver gives one count for the block, or one for each row.
static bool count_affected(Remote *r) {
    Odbc *o = r->state;
    for (SQLRETURN status = SQL_SUCCESS; status != SQL_NO_DATA;
         status = odbc.SQLMoreResults(o->statement)) {
        SQLLEN count = 0;
        TRY(odbc_check(r, status));
        odbc.SQLRowCount(o->statement, &count);
        r->affected += MAX(count, 0);
    }
    return true;
}

// The key's parameters come last, unless it is an insert.
static bool write_block(Remote *r, Arena *arena, const Str *cells, size_t rows) {
    Odbc *o = r->state;
    const Writing *w = &r->writing;
    SQLUSMALLINT number = 0;
    odbc_set_number(o, SQL_ATTR_PARAMSET_SIZE, rows);
    for (int is_late = 0; is_late < 2; is_late++) {
        for (size_t i = 0; i < w->columns.count; i++) {
            if (is_late == (w->act != ACT_INSERT && ints_contain(w->key, (int)i)))
                TRY(bind_column(r, arena, cells + i, rows, w->columns.items[i].type, ++number));
        }
    }
    SQLRETURN status = odbc.SQLExecute(o->statement);
    return odbc_check_rows(r, status, rows) && (status == SQL_NO_DATA || count_affected(r));
}

// Every row of a block has room for the longest, so a long one makes the block short.
static size_t rows_for_block(const Remote *r, const Str *cells, size_t rows) {
    size_t longest = 0, count = 0;
    for (; count < rows; count++) {
        size_t bytes = 0;
        for (size_t i = 0; i < r->writing.columns.count; i++) bytes += cells++->len;
        longest = MAX(longest, bytes);
        if (count && longest * count > REMOTE_BATCH_BYTES) break;
    }
    return count;
}

bool odbc_write(Remote *r) {
    size_t width = r->writing.columns.count;
    Arena *arena = arena_open(r->scratch);
    for (size_t done = 0, rows; done < r->cells.count; done += rows * width) {
        rows = rows_for_block(r, r->cells.items + done, (r->cells.count - done) / width);
        TRY(write_block(r, arena, r->cells.items + done, rows));
        arena_reset(arena);
    }
    return true;
}

bool odbc_end_write(Remote *r) {
    odbc_reset(r->state);
    return true;
}
