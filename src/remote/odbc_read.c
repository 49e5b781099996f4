// Fetches rows from ODBC in blocks. Exact numbers and times come as text, which every driver gives
// without loss.
#include <math.h>

#include "convert/tsql_field.h"
#include "remote/odbc.h"

enum { SCALAR_BYTES = 64, USUAL_TEXT_BYTES = 512, MOST_BOUND_CHARACTERS = 8000 };

static SQLSMALLINT form_of(const Odbc *o, Type type) {
    return type_is_real(type) ? SQL_C_DOUBLE : odbc_text_form(o, type);
}

static size_t terminator_bytes(SQLSMALLINT form) {
    return form == SQL_C_WCHAR ? sizeof(SQLWCHAR) : form == SQL_C_CHAR;
}

// 0 if a value may be longer than a block has room for, and the driver could not give the rest.
static size_t width_of(Remote *r, size_t column) {
    Odbc *o = r->state;
    Type type = r->columns.items[column].type;
    if (!tsql_has_length(type)) return type_is_real(type) ? sizeof(double) : SCALAR_BYTES;
    if (o->rereads) return USUAL_TEXT_BYTES;
    // Only SQL Server is known to keep to the lengths that it declares.
    SQLLEN length = 0;
    odbc.SQLColAttribute(o->statement, (SQLUSMALLINT)(column + 1), SQL_DESC_LENGTH, NULL, 0, NULL,
                         &length);
    bool is_bounded = r->kind == SERVER_SQL_SERVER && length > 0 && length <= MOST_BOUND_CHARACTERS;
    return is_bounded ? 4 * (size_t)length + SCALAR_BYTES : 0;
}

static bool bind_blocks(Remote *r, size_t row_bytes) {
    Odbc *o = r->state;
    o->block_rows = MIN(MAX(REMOTE_BATCH_BYTES / row_bytes, 1), BATCH_ROWS);
    odbc_set_number(o, SQL_ATTR_ROW_ARRAY_SIZE, o->block_rows);
    for (size_t i = 0; i < r->columns.count; i++) {
        OdbcBlock *block = &o->blocks[i];
        block->bytes = arena_alloc(r->request, block->width * o->block_rows);
        block->sizes = NEW_ARRAY(r->request, SQLLEN, o->block_rows);
        TRY(odbc_check(r, odbc.SQLBindCol(o->statement, (SQLUSMALLINT)(i + 1), block->form,
                                          block->bytes, (SQLLEN)block->width, block->sizes)));
    }
    return true;
}

bool odbc_start_read(Remote *r) {
    Odbc *o = r->state;
    TRY(odbc_run(r, r->sql, false));
    o->blocks = NEW_ARRAY(r->request, OdbcBlock, r->columns.count);
    o->block_rows = 1;
    size_t row_bytes = 0;
    for (size_t i = 0; i < r->columns.count; i++) {
        o->blocks[i] = (OdbcBlock){form_of(o, r->columns.items[i].type), .width = width_of(r, i)};
        row_bytes += o->blocks[i].width;
        if (o->blocks[i].width) continue;
        row_bytes = 0;
        break;
    }
    if (row_bytes) return bind_blocks(r, row_bytes);
    o->blocks = NULL;
    return true;
}

// Reads a value of the current row in pieces. A null has no `ptr`.
static bool get_whole(Remote *r, size_t column, SQLSMALLINT form, Str *out) {
    Odbc *o = r->state;
    Builder whole = {.arena = r->scratch};
    for (size_t room = SCALAR_BYTES;;) {
        SQLLEN left = 0;
        size_t ending = terminator_bytes(form);
        SQLRETURN status =
            odbc.SQLGetData(o->statement, (SQLUSMALLINT)(column + 1), form,
                            builder_reserve(&whole, room + ending), (SQLLEN)(room + ending), &left);
        TRY(odbc_check(r, status));
        bool is_last = left != SQL_NO_TOTAL && left <= (SQLLEN)room;
        whole.len += is_last ? (size_t)MAX(left, 0) : room;
        *out = left == SQL_NULL_DATA ? (Str){0} : builder_str(&whole);
        if (is_last) return true;
        room = left == SQL_NO_TOTAL ? 2 * room : (size_t)left - room;
    }
}

static bool get_value(Remote *r, size_t column, size_t row, SQLSMALLINT form, Str *out) {
    Odbc *o = r->state;
    if (!o->blocks) return get_whole(r, column, form, out);
    const OdbcBlock *block = &o->blocks[column];
    SQLLEN size = block->sizes[row];
    *out = size < 0 ? (Str){0} : (Str){block->bytes + row * block->width, (size_t)size};
    if (size != SQL_NO_TOTAL && out->len + terminator_bytes(form) <= block->width) return true;
    if (!o->rereads) return remote_bad_value(r, column, "a value that is longer than its type");
    return odbc_check(r, odbc.SQLSetPos(o->statement, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE)) &&
           get_whole(r, column, form, out);
}

static bool keep_value(Remote *r, size_t column, SQLSMALLINT form, Str bytes) {
    Vector *v = &r->batch.columns[column];
    Value value = {.type = v->type};
    if (form == SQL_C_WCHAR && !odbc_narrow(r->scratch, bytes, &bytes))
        return remote_bad_value(r, column, "half a surrogate pair");
    if (tsql_has_length(v->type)) return remote_keep_text(r, column, bytes);
    if (form == SQL_C_DOUBLE) {
        memcpy(&value.real, bytes.ptr, sizeof value.real);
        if (!isfinite(value.real))
            return remote_bad_value(r, column, "NaN or an infinity, which no T-SQL type can");
    } else if (!bytes.len ||
               tsql_read_field(r->scratch, bytes, v->type, &(DateFormat){0}, &value)) {
        return remote_bad_value(
            r, column,
            str_format(r->scratch, "%s, which T-SQL's type cannot", diag_show(bytes).text).ptr);
    }
    vector_set(v, r->batch.rows, &value);
    return true;
}

static bool keep_row(Remote *r, size_t row, size_t *bytes) {
    for (size_t i = 0; i < r->columns.count; i++) {
        SQLSMALLINT form = form_of(r->state, r->columns.items[i].type);
        Str value;
        TRY(get_value(r, i, row, form, &value));
        if (!value.ptr) vector_set_null(&r->batch.columns[i], r->batch.rows);
        TRY(!value.ptr || keep_value(r, i, form, value));
        *bytes += value.len;
    }
    r->batch.rows++;
    return true;
}

static bool fetch_block(Remote *r) {
    Odbc *o = r->state;
    SQLRETURN status = odbc.SQLFetch(o->statement);
    r->reading = status != SQL_NO_DATA;
    if (!o->blocks) o->fetched_rows = 1;
    if (!r->reading) o->fetched_rows = 0;
    return odbc_check_rows(r, status, o->fetched_rows);
}

bool odbc_fetch(Remote *r) {
    Odbc *o = r->state;
    size_t bytes = 0;
    while (r->reading && r->batch.rows + o->block_rows <= BATCH_ROWS &&
           bytes < REMOTE_BATCH_BYTES) {
        TRY(fetch_block(r));
        for (size_t row = 0; row < o->fetched_rows; row++) TRY(keep_row(r, row, &bytes));
    }
    if (!r->reading) odbc_reset(o);
    return true;
}
