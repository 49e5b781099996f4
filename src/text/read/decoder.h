// A file's bytes as a stream of UTF-8: inflated, with no byte order mark, and transcoded.
// Bytes that the file's encoding forbids come out as invalid UTF-8, so that the reader, which
// checks all text, can name their line.
#pragma once

#include "store/store.h"

typedef struct Decoder Decoder;

// Part of the stream.
typedef struct {
    size_t size;
    bool last;
    bool deferred;  // Its bytes are yet to be read from the file, at `offset`.
    uint64_t offset;
} DecodedPiece;
enum { SMALLEST_PIECE_BYTES = 8 };

// Ctrl-Z, with which DOS's `copy` and older programs end a file.
#define END_OF_FILE STR("\x1A")

// A byte order mark overrules `code_page`.
MUST_USE bool decoder_open(Arena *arena, InFile *file, int code_page, Decoder **out, Diag *diag);
// So do first bytes that plainly have another encoding.
MUST_USE bool decoder_open_as_evident(Arena *arena, InFile *file, int code_page, Decoder **out,
                                      Diag *diag);
int decoder_code_page(const Decoder *decoder);
int decoder_evident_code_page(const Decoder *decoder);
// Whether the file seems to be UTF-8, though it is read in a code page of single bytes.
bool decoder_doubts_code_page(const Decoder *decoder);
// Before the first piece: keeps to the file's bytes from `from`, which is 0 or lies between two
// units of its encoding, up to `to`, which is 0 for its end. Fails for a file that is packed, or
// whose encoding does not show how many bytes some text took.
MUST_USE bool decoder_narrow(Decoder *decoder, uint64_t from, uint64_t to, Diag *diag);
// The bytes that such a file has for this decoded text.
uint64_t decoder_stored_size(const Decoder *decoder, Str text);
// Takes the next piece, of up to `room` bytes. That of a plain file is deferred, so that threads
// which take turns here can read at once.
MUST_USE bool decoder_take(Decoder *decoder, char *out, size_t room, DecodedPiece *piece,
                           Diag *diag);
// Reads a piece if it was deferred. Any thread may call it.
MUST_USE bool piece_complete(InFile *file, DecodedPiece piece, char *out, Diag *diag);
// Both of those.
MUST_USE bool decoder_read(Decoder *decoder, char *out, size_t room, DecodedPiece *piece,
                           Diag *diag);

bool is_gzip_name(Str path);
