#include "formats/xml_extractor.h"

#include "base/pack.h"
#include "formats/xml.h"
#include "text/read/decoder.h"

enum { READ_BYTES = 64 << 10, BATCH_BYTES = 4 << 20, TREE_BYTES_PER_BYTE = 8 };

typedef struct {
    Extraction extraction;
    XmlOptions options;
} XmlExtraction;

typedef struct {
    const XmlOptions *options;
    OpenFile file;
    Decoder *decoder;
    char *buffer;  // A NUL lies before it.
    Str unread;
    bool drained, failed;
    bool is_wide, holds_nul;
    uint64_t size, most_size;
    Diag *diag;
    Builder text;
    size_t batch_bytes;

    xmlTextReader *stream;
    int status;  // Of its last move: 1 on a node, 0 at the end and -1 after an error.
    xmlNode **found;

    XmlPaths *paths;  // Null for XmlExtractor.
    XmlNodes rows;
    size_t next_row;
} XmlReader;

// NULs may pad a file's end, as .NET allows, and are left out. If more follows, one is enough for
// the parser to refuse. UTF-16 and UTF-32 with no byte order mark have NULs in their characters.
static Str without_padding(XmlReader *r, Str piece) {
    if (!r->size) r->is_wide = memchr(piece.ptr, 0, MIN(piece.len, 4));
    Str kept = piece;
    while (!r->is_wide && kept.len && !kept.ptr[kept.len - 1]) kept.len--;
    bool gives_nul = r->holds_nul && kept.len;
    if (piece.len) r->holds_nul = kept.len < piece.len;
    return (Str){kept.ptr - gives_nul, kept.len + gives_nul};
}

static bool read_on(XmlReader *r) {
    DecodedPiece piece;
    TRY(runtime_check(r->file.runtime, r->diag) &&
        decoder_take(r->decoder, r->buffer, READ_BYTES, &piece, r->diag) &&
        piece_complete(r->file.file, piece, r->buffer, r->diag));
    r->unread = without_padding(r, (Str){r->buffer, piece.size});
    r->drained = piece.last;
    r->size += piece.size;
    if (r->size <= r->most_size) return true;
    budget_exhausted(str_to_c(r->file.arena, in_file_path(r->file.file)), r->diag);
    diag_hint(r->diag, r->stream ? "Each row's element is held whole. Raise --memory."
                                 : "XmlDomExtractor holds a whole file, unless all its paths are "
                                   "as a, a/b or @c.");
    return false;
}

// The bytes from `start` on become one tree.
static void limit_tree(XmlReader *r, uint64_t start) {
    r->most_size = start + r->file.runtime->memory_bytes / TREE_BYTES_PER_BYTE;
}

static int give_bytes(void *reader, char *out, int room) {
    XmlReader *r = reader;
    while (!r->unread.len && !r->drained && !r->failed) r->failed = !read_on(r);
    if (r->failed) return -1;
    size_t size = MIN(r->unread.len, (size_t)room);
    memcpy(out, r->unread.ptr, size);
    r->unread = str_slice(r->unread, size, r->unread.len);
    return (int)size;
}

static bool open_reader(const Extraction *e, OpenFile file, XmlReader **out, Diag *diag) {
    XmlReader *r = *out = NEW(file.arena, XmlReader);
    *r = (XmlReader){&((const XmlExtraction *)e)->options,
                     file,
                     .buffer = (char *)arena_alloc(file.arena, 1 + READ_BYTES) + 1,
                     .most_size = UINT64_MAX,
                     .diag = diag,
                     .text.arena = file.arena};
    return xml_begin(diag) &&
           decoder_open(file.arena, file.file, CODE_PAGE_UTF8, &r->decoder, diag) && read_on(r);
}

// What the decoder has transcoded is no longer in the encoding that it declares.
static int reading_options(const XmlReader *r) {
    return XML_OPTIONS |
           (decoder_code_page(r->decoder) == CODE_PAGE_UTF8 ? 0 : XML_PARSE_IGNORE_ENC);
}

static void set_text(XmlReader *r, ExtractedRows *rows, size_t column, Str text) {
    r->batch_bytes += text.len;
    rows_set(rows, column, rows->count, item_value(text, NULLABLE(STRING)));
}

static bool has_room(XmlReader *r, const ExtractedRows *rows) {
    if (!rows->count) r->batch_bytes = 0;
    return rows->count < BATCH_ROWS && r->batch_bytes < BATCH_BYTES;
}

// A column's element may lie at any depth, but not in another's. The last one counts.
static void find_columns(XmlReader *r, xmlNode *parent) {
    const XmlOptions *o = r->options;
    for (xmlNode *node = parent->children; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE) continue;
        size_t i = 0;
        while (i < o->columns.count && !xml_is_named(node, o->paths.items[i + 1])) i++;
        if (i < o->columns.count) {
            r->found[o->columns.items[i]] = node;
        } else {
            find_columns(r, node);
        }
    }
}

static bool add_named_row(XmlReader *r, xmlNode *row, ExtractedRows *rows) {
    find_columns(r, row);
    for (size_t i = 0; i < rows->columns.count; r->found[i++] = NULL) {
        if (!rows->vectors[i].data) continue;
        r->text.len = 0;
        if (r->found[i]) xml_add_inner(&r->text, r->found[i], true);
        set_text(r, rows, i, r->found[i] ? builder_str(&r->text) : NULL_ITEM);
    }
    rows->count++;
    return true;
}

static bool add_selected_row(XmlReader *r, xmlNode *row, ExtractedRows *rows) {
    for (size_t i = 0; i < rows->columns.count; i++) {
        Str text;
        if (!rows->vectors[i].data) continue;
        TRY(xml_select_inner(r->paths, i + 1, row, &r->text, &text, r->diag));
        set_text(r, rows, i, text);
    }
    rows->count++;
    return true;
}

static bool starts_row(const XmlReader *r, const xmlNode *node) {
    Str path = r->options->paths.items[0];
    TRY(node && libxml.xmlTextReaderNodeType(r->stream) == XML_READER_TYPE_ELEMENT);
    return r->paths ? xml_lies_below_root(node, path) : xml_is_named(node, path);
}

static bool fill_from_stream(void *reader, void *portion, ExtractedRows *rows, Diag *diag) {
    (void)portion;
    XmlReader *r = reader;
    Str path = in_file_path(r->file.file);
    r->diag = diag;
    TRY(xml_begin(diag));
    if (!r->found) r->found = NEW_ARRAY(r->file.arena, xmlNode *, rows->columns.count);
    while (r->status > 0 && has_room(r, rows)) {
        xmlNode *node = libxml.xmlTextReaderCurrentNode(r->stream);
        if (node) TRY(xml_refuse_entities(node->doc, path, diag));
        limit_tree(r, r->size);
        if (!starts_row(r, node)) {
            r->status = libxml.xmlTextReaderRead(r->stream);
            continue;
        }
        node = libxml.xmlTextReaderExpand(r->stream);
        if (node) TRY((r->paths ? add_selected_row : add_named_row)(r, node, rows));
        r->status = node ? libxml.xmlTextReaderNext(r->stream) : -1;
    }
    return !r->failed && ((r->status >= 0 && !xml_has_failed()) || xml_fail(path, diag));
}

static void free_stream(void *stream) { libxml.xmlFreeTextReader(stream); }

static bool start_stream(XmlReader *r, int options) {
    if (!r->size) return true;
    r->stream =
        libxml.xmlReaderForIO(give_bytes, NULL, r, NULL, NULL, reading_options(r) | options);
    arena_defer(r->file.arena, free_stream, r->stream);
    r->status = r->stream ? 1 : -1;
    return !r->failed;
}

static bool open_stream(const Extraction *e, OpenFile file, void **reader, Diag *diag) {
    return open_reader(e, file, (XmlReader **)reader, diag) && start_stream(*reader, 0);
}

static bool open_paths(XmlReader *r) {
    return xml_paths_open(r->file.arena, r->options->paths, r->options->namespaces, &r->paths,
                          r->diag);
}

static bool open_stream_for_paths(const Extraction *e, OpenFile file, void **reader, Diag *diag) {
    return open_reader(e, file, (XmlReader **)reader, diag) && open_paths(*reader) &&
           start_stream(*reader, XML_PARSE_NOBLANKS);
}

static bool fill_from_document(void *reader, void *portion, ExtractedRows *rows, Diag *diag) {
    (void)portion;
    XmlReader *r = reader;
    TRY(xml_begin(diag));
    r->diag = diag;
    while (r->next_row < r->rows.count && has_room(r, rows))
        TRY(add_selected_row(r, r->rows.items[r->next_row++], rows));
    return true;
}

static bool open_document(const Extraction *e, OpenFile file, void **reader, Diag *diag) {
    TRY(open_reader(e, file, (XmlReader **)reader, diag));
    XmlReader *r = *reader;
    if (!r->size) return true;
    limit_tree(r, 0);
    xmlDoc *document =
        libxml.xmlReadIO(give_bytes, NULL, r, NULL, NULL, reading_options(r) | XML_PARSE_NOBLANKS);
    if (r->failed) libxml.xmlFreeDoc(document);
    return !r->failed && xml_adopt(file.arena, document, in_file_path(file.file), diag) &&
           open_paths(r) &&
           xml_select(r->paths, 0, libxml.xmlDocGetRootElement(document), &r->rows, diag);
}

static void wire_options(Wire *w, XmlOptions *o) {
    WIRE_STRUCT(XmlOptions, WIRE_AS(w, o->paths, wire_strs), WIRE_AS(w, o->columns, wire_ints),
                WIRE_AS(w, o->namespaces, wire_strs));
}

static void wire_xml_extraction(Wire *w, void *object) {
    XmlExtraction *e = object;
    WIRE_STRUCT(XmlExtraction, WIRE_AS(w, e->extraction, wire_extraction_members),
                WIRE_AS(w, e->options, wire_options));
}
static const Portable portable = {sizeof(XmlExtraction), wire_xml_extraction};

bool xml_check_paths(Arena *arena, Strs paths, Diag *diag) {
    XmlPaths *compiled;
    return xml_paths_open(arena, paths, (Strs){0}, &compiled, diag);
}

const Extraction *xml_stream_extraction(Arena *arena, XmlOptions options) {
    return &CLONE(arena,
                  (XmlExtraction){{open_stream, .fill = fill_from_stream, .portable = &portable},
                                  options})
                ->extraction;
}

// Paths that look only inside a row need no more than that row.
static bool can_stream(Strs paths) {
    EACH (path, paths) TRY(xml_is_downward(*path));
    return !memchr(paths.items[0].ptr, '@', paths.items[0].len);
}

const Extraction *xml_document_extraction(Arena *arena, XmlOptions options) {
    Extraction whole = {open_document, .fill = fill_from_document, .portable = &portable},
               by_rows = {open_stream_for_paths, .fill = fill_from_stream, .portable = &portable};
    return &CLONE(arena, (XmlExtraction){can_stream(options.paths) ? by_rows : whole, options})
                ->extraction;
}
