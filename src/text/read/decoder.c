#include "text/read/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>

#include "base/utf8.h"
#include "text/dialect.h"
#include "text/encoding.h"

enum { PACKED_BYTES = 256 << 10, ENCODED_BYTES = 64 << 10 };
// Deflate reaches 1,032 to 1, and passes 1,000 only on a few bytes that repeat without end.
enum { MOST_INFLATION = 1000, FREELY_INFLATED_MB = 64 };

struct Decoder {
    InFile *file;
    uint64_t offset;  // Of the file's first unread byte.
    uint64_t end;
    int code_page, evident_code_page;
    bool seems_utf8;

    struct inflate_state *inflater;  // Null for a file that is not gzip.
    uint8_t *packed;
    bool in_member;
    uint64_t inflated;

    iconv_t converter;  // Null for UTF-8 and ASCII.
    char *encoded;
    char first[EVIDENT_BYTES];
    Str pending;   // Read and inflated but not given out: in `first` or `encoded`.
    bool drained;  // Nothing follows `pending`.
};

bool is_gzip_name(Str path) {
    return str_ends_with(path, STR(".gz")) || str_ends_with(path, STR(".GZ"));
}
int decoder_code_page(const Decoder *decoder) { return decoder->code_page; }
int decoder_evident_code_page(const Decoder *decoder) { return decoder->evident_code_page; }
bool decoder_doubts_code_page(const Decoder *decoder) { return decoder->seems_utf8; }

static uint64_t bytes_left(const Decoder *d) { return d->end - d->offset; }

static bool bad_gzip(const Decoder *d, const char *problem, Diag *diag) {
    return FAIL(diag, E_CORRUPT, NOWHERE, "%.*s: the gzip data is %s",
                STR_ARG(in_file_path(d->file)), problem);
}

// Keeps a margin of input, because ISA-L wants a member's header in one piece.
static bool top_up_packed(Decoder *d, Diag *diag) {
    struct inflate_state *state = d->inflater;
    if (state->avail_in >= (d->in_member ? 1 : PACKED_BYTES / 2) || !bytes_left(d)) return true;
    size_t added = MIN(bytes_left(d), PACKED_BYTES - state->avail_in);
    if (state->avail_in) memmove(d->packed, state->next_in, state->avail_in);
    state->next_in = d->packed;
    TRY(in_file_read(d->file, d->offset, d->packed + state->avail_in, added, diag));
    state->avail_in += (uint32_t)added;
    d->offset += added;
    return true;
}

// Zeros may pad a member, as they do on tape.
static void seek_member(Decoder *d) {
    struct inflate_state *state = d->inflater;
    for (; state->avail_in && !*state->next_in; state->avail_in--) state->next_in++;
    d->drained = !state->avail_in && !bytes_left(d);
    if (!state->avail_in) return;
    isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
    d->in_member = true;
}

static bool check_inflation(const Decoder *d, Diag *diag) {
    uint64_t packed = d->offset - d->inflater->avail_in;
    if (d->inflated <= MAX((uint64_t)FREELY_INFLATED_MB << 20, MOST_INFLATION * packed))
        return true;
    diag_set(diag, E_LIMIT, NOWHERE, "%.*s: gzip data cannot inflate more than %d times",
             STR_ARG(in_file_path(d->file)), MOST_INFLATION);
    diag_hint(diag, "If the file is sound, unpack it first.");
    return false;
}

static bool inflate_bytes(Decoder *d, char *out, size_t room, size_t *size, Diag *diag) {
    struct inflate_state *state = d->inflater;
    for (*size = 0; *size < room && !d->drained;) {
        TRY(top_up_packed(d, diag));
        if (!d->in_member) {
            seek_member(d);
            continue;
        }
        state->next_out = (uint8_t *)out + *size;
        state->avail_out = (uint32_t)(room - *size);
        if (isal_inflate(state) != ISAL_DECOMP_OK) return bad_gzip(d, "corrupt", diag);
        *size = room - state->avail_out;
        d->in_member = state->block_state != ISAL_BLOCK_FINISH;
        if (d->in_member && state->avail_out && !state->avail_in && !bytes_left(d))
            return bad_gzip(d, "truncated", diag);
    }
    d->inflated += *size;
    return check_inflation(d, diag);
}

static DecodedPiece defer_bytes(Decoder *d, size_t room) {
    DecodedPiece piece = {.size = MIN(room, bytes_left(d)), .deferred = true, .offset = d->offset};
    d->offset += piece.size;
    piece.last = d->drained = !bytes_left(d);
    return piece;
}

bool piece_complete(InFile *file, DecodedPiece piece, char *out, Diag *diag) {
    return !piece.deferred || !piece.size ||
           in_file_read(file, piece.offset, out, piece.size, diag);
}

// The pending bytes and those after them, still in the file's encoding.
static bool read_encoded(Decoder *d, char *out, size_t room, size_t *size, Diag *diag) {
    size_t kept = MIN(d->pending.len, room), added;
    if (kept) memmove(out, d->pending.ptr, kept);
    if (kept) d->pending = str_slice(d->pending, kept, d->pending.len);
    if (d->inflater) {
        TRY(inflate_bytes(d, out + kept, room - kept, &added, diag));
    } else {
        DecodedPiece piece = defer_bytes(d, room - kept);
        TRY(piece_complete(d->file, piece, out + kept, diag));
        added = piece.size;
    }
    *size = kept + added;
    return true;
}

static size_t unit_bytes(int code_page) {
    if (code_page == CODE_PAGE_UTF32 || code_page == CODE_PAGE_UTF32_BIG) return 4;
    return code_page == CODE_PAGE_UTF16 || code_page == CODE_PAGE_UTF16_BIG ? 2 : 1;
}

bool decoder_narrow(Decoder *d, uint64_t from, uint64_t to, Diag *diag) {
    d->offset = MAX(from, d->offset - d->pending.len);
    d->pending.len = 0;
    if (to) d->end = MIN(to, d->end);
    d->drained = d->offset == d->end;
    bool is_even = !d->converter || encoding_has_even_units(d->code_page);
    return (!d->inflater && is_even && d->offset <= d->end) ||
           FAIL(diag, E_CORRUPT, NOWHERE, "%.*s cannot be read in parts",
                STR_ARG(in_file_path(d->file)));
}

// A unit that the encoding forbids came out as one byte.
uint64_t decoder_stored_size(const Decoder *d, Str text) {
    if (!d->converter) return text.len;
    uint64_t units = 0;
    for (size_t i = 0; i < text.len; i++) {
        bool takes_pair = unit_bytes(d->code_page) == 2 && (text.ptr[i] & 0xF8) == 0xF0;
        units += !utf8_continues(text.ptr[i]) + takes_pair;
    }
    return units * unit_bytes(d->code_page);
}

static bool transcode(Decoder *d, char *out, size_t room, DecodedPiece *piece, Diag *diag) {
    char *next = out;
    while (room) {
        if (d->pending.len < SMALLEST_PIECE_BYTES && !d->drained) {
            size_t size;
            TRY(read_encoded(d, d->encoded, ENCODED_BYTES, &size, diag));
            d->pending = (Str){d->encoded, size};
        }
        // With no input, iconv gives up a letter that it held back for a following accent.
        bool flushing = !d->pending.len;
        char **input = flushing ? NULL : (char **)&d->pending.ptr;
        int error =
            iconv(d->converter, input, &d->pending.len, &next, &room) == (size_t)-1 ? errno : 0;
        piece->last = flushing && !error;
        if (piece->last || error == E2BIG || !room) break;
        if (!error || (error == EINVAL && !d->drained)) continue;
        *next++ = (char)0xFF;
        room--;
        d->pending =
            str_slice(d->pending, MIN(unit_bytes(d->code_page), d->pending.len), d->pending.len);
    }
    piece->size = (size_t)(next - out);
    return true;
}

bool decoder_take(Decoder *d, char *out, size_t room, DecodedPiece *piece, Diag *diag) {
    assert(room >= SMALLEST_PIECE_BYTES);
    *piece = (DecodedPiece){0};
    if (d->converter) return transcode(d, out, room, piece, diag);
    if (d->inflater) {
        TRY(read_encoded(d, out, room, &piece->size, diag));
        piece->last = d->drained && !d->pending.len;
    } else {
        d->offset -= d->pending.len;
        d->pending.len = 0;
        *piece = defer_bytes(d, room);
    }
    return true;
}

bool decoder_read(Decoder *d, char *out, size_t room, DecodedPiece *piece, Diag *diag) {
    return decoder_take(d, out, room, piece, diag) && piece_complete(d->file, *piece, out, diag);
}

static bool read_first_bytes(Decoder *d, Diag *diag) {
    size_t size;
    TRY(read_encoded(d, d->first, sizeof d->first, &size, diag));
    d->pending = (Str){d->first, size};
    return true;
}

static bool open_inflater(Arena *arena, Decoder *d, Diag *diag) {
    *d = (Decoder){.file = d->file, .end = d->end, .code_page = d->code_page};
    d->inflater = NEW(arena, struct inflate_state);
    d->packed = arena_alloc(arena, MIN(bytes_left(d), PACKED_BYTES));
    isal_inflate_init(d->inflater);
    return read_first_bytes(d, diag);
}

static void close_converter(void *converter) { iconv_close(converter); }

static bool open_converter(Arena *arena, Decoder *d, Diag *diag) {
    const char *name = encoding_iconv_name(d->code_page);
    d->converter = name ? iconv_open("UTF-8", name) : NULL;
    if (!name || (intptr_t)d->converter == -1)
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support code page %d",
                    d->code_page);
    arena_defer(arena, close_converter, d->converter);
    d->encoded = arena_alloc(arena, ENCODED_BYTES);
    return true;
}

// Under `silent` and a one-byte encoding, such a file would pass for one with no good row.
static bool check_is_text(const Decoder *d, Diag *diag) {
    static const struct {
        const char *magic, *kind;
    } containers[] = {{"PK\x03\x04", "a zip archive or an Excel workbook"},
                      {"\xD0\xCF\x11\xE0", "an Excel workbook"},
                      {"\x28\xB5\x2F\xFD", "compressed with zstd"},
                      {"\xFD\x37\x7A\x58", "compressed with xz"}};
    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        if (!str_starts_with(d->pending, str_from(containers[i].magic))) continue;
        diag_set(diag, E_CORRUPT, NOWHERE, "%.*s is %s, not text", STR_ARG(in_file_path(d->file)),
                 containers[i].kind);
        diag_hint(diag, "tarn reads delimited text, plain or gzip. Unpack it, or save it as CSV.");
        return false;
    }
    return true;
}

bool decoder_open(Arena *arena, InFile *file, int code_page, Decoder **out, Diag *diag) {
    Decoder *d = *out =
        CLONE(arena, (Decoder){.file = file, .end = in_file_size(file), .code_page = code_page});
    TRY(read_first_bytes(d, diag));
    if (str_starts_with(d->pending, STR("\x1F\x8B\x08"))) {
        TRY(open_inflater(arena, d, diag));
    } else if (d->pending.len && is_gzip_name(in_file_path(file))) {
        diag_set(diag, E_CORRUPT, NOWHERE, "%.*s is not a gzip file", STR_ARG(in_file_path(file)));
        diag_hint(diag, "If it is plain text, take .gz off its name.");
        return false;
    }
    TRY(check_is_text(d, diag));
    size_t mark = encoding_read_mark(d->pending, &d->code_page);
    d->pending = str_slice(d->pending, mark, d->pending.len);
    if (d->code_page == CODE_PAGE_UTF8 && code_page == CODE_PAGE_ASCII) d->code_page = code_page;
    d->evident_code_page = mark ? d->code_page : encoding_evident(d->pending, code_page);
    if (d->code_page == CODE_PAGE_UTF8 || d->code_page == CODE_PAGE_ASCII) return true;
    d->seems_utf8 = unit_bytes(d->code_page) == 1 && encoding_seems_utf8(d->pending);
    return open_converter(arena, d, diag);
}

bool decoder_open_as_evident(Arena *arena, InFile *file, int code_page, Decoder **out, Diag *diag) {
    TRY(decoder_open(arena, file, code_page, out, diag));
    int evident = (*out)->evident_code_page;
    return evident == (*out)->code_page || decoder_open(arena, file, evident, out, diag);
}
