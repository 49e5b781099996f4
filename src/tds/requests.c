#include "tds/requests.h"

enum { MOST_ARGUMENTS = 2100, TOO_MANY_ARGUMENTS = 8003 };
enum { CALLED_BY_NUMBER = UINT16_MAX, NEXT_CALL = 0xFF, NEXT_CALL_INSTEAD = 0xFE };
enum { IS_OUTPUT = 1, IS_DEFAULT = 2, IS_ENCRYPTED = 8 };

void skip_headers(Reader *reader) {
    size_t size = take_number(reader, sizeof(uint32_t));
    if (size < sizeof(uint32_t)) reader_fail(reader, "a request has no headers");
    take_bytes(reader, size - sizeof(uint32_t));
}

Str take_batch(Reader *reader, Arena *arena) {
    if (reader->rest.len % 2) reader_fail(reader, "a batch ends in half a character");
    return text_from_utf16(arena, take_bytes(reader, reader->rest.len));
}

static Str take_procedure(Reader *reader, Arena *arena) {
    static const char *const numbered[] = {
        "sp_cursor",         "sp_cursoropen",      "sp_cursorprepare", "sp_cursorexecute",
        "sp_cursorprepexec", "sp_cursorunprepare", "sp_cursorfetch",   "sp_cursoroption",
        "sp_cursorclose",    "sp_executesql",      "sp_prepare",       "sp_execute",
        "sp_prepexec",       "sp_prepexecrpc",     "sp_unprepare"};
    size_t length = take_number(reader, 2);
    if (length != CALLED_BY_NUMBER) return text_from_utf16(arena, take_bytes(reader, 2 * length));
    size_t place = take_number(reader, 2) - 1;
    if (place < COUNT_OF(numbered)) return str_from(numbered[place]);
    reader_fail(reader, "a call has an unknown procedure number");
    return STR("");
}

static bool give_up_rest(Reader *reader) {
    reader->rest.len = 0;
    return false;
}

static bool take_argument(Reader *reader, Arena *arena, CallArgument *out, Diag *diag) {
    out->name = take_text(reader, 1, arena);
    uint64_t flags = take_number(reader, 1);
    out->output = flags & IS_OUTPUT;
    out->is_default = flags & IS_DEFAULT;
    if (flags & IS_ENCRYPTED)
        return fail_unsupported(diag, NOWHERE, "encrypted parameters") || give_up_rest(reader);
    WireType wire;
    TRY(take_wire_type(reader, &wire, diag) || give_up_rest(reader));
    return take_value(reader, &wire, arena, &out->value, diag);
}

bool take_call(Reader *reader, Arena *arena, ProcedureCall *out, Diag *diag) {
    *out = (ProcedureCall){.procedure = take_procedure(reader, arena)};
    take_number(reader, 2);  // Hints on plans and descriptions, which a server may pass over.
    bool ok = true;
    while (reader->rest.len && !str_take_byte(&reader->rest, (char)NEXT_CALL)) {
        if (str_take_byte(&reader->rest, (char)NEXT_CALL_INSTEAD))
            return FAIL(diag, E_BAD_ARGUMENT, NOWHERE, "the client withdrew this call");
        if (out->arguments.count == MOST_ARGUMENTS)
            return FAIL_AS(TOO_MANY_ARGUMENTS, diag, E_LIMIT, NOWHERE,
                           "a call cannot have more than %d parameters", MOST_ARGUMENTS) ||
                   give_up_rest(reader);
        ok &= take_argument(reader, arena, PUSH(arena, &out->arguments), diag);
    }
    return ok;
}

// Names and isolation levels change nothing: there are no savepoints, and all reads are snapshots.
bool take_transaction_request(Reader *reader, TransactionRequest *out, Diag *diag) {
    enum { BEGIN = 5, COMMIT = 7, ROLLBACK = 8, SAVE = 9 };
    uint64_t kind = take_number(reader, 2);
    *out = (TransactionRequest){.then_begins = kind == BEGIN};
    if (kind == BEGIN) return true;
    if (kind != COMMIT && kind != ROLLBACK)
        return fail_unsupported(diag, NOWHERE,
                                kind == SAVE ? "savepoints" : "distributed transactions");
    take_bytes(reader, take_number(reader, 1));
    out->statement = kind == COMMIT ? STR("COMMIT") : STR("ROLLBACK");
    out->then_begins = take_number(reader, 1) & 1;
    return true;
}
