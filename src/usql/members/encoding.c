// The class Encoding, whose values are Windows code pages.
#include <errno.h>
#include <iconv.h>

#include "usql/members/member.h"

enum { DEFAULT_PAGE = 1252, KNOWN_SPELLINGS = 512 };

// iconv knows each code page by its first name here.
static const struct {
    const char *name;
    int32_t code_page;
} encodings[] = {
    {"utf-8", 65001},       {"utf-7", 65000},       {"utf-16le", 1200},     {"utf-16", 1200},
    {"unicode", 1200},      {"utf-16be", 1201},     {"utf-32le", 12000},    {"utf-32", 12000},
    {"utf-32be", 12001},    {"us-ascii", 20127},    {"ascii", 20127},       {"iso-8859-1", 28591},
    {"latin1", 28591},      {"windows-1250", 1250}, {"windows-1251", 1251}, {"windows-1252", 1252},
    {"windows-1253", 1253}, {"windows-1254", 1254}, {"windows-1255", 1255}, {"windows-1256", 1256},
    {"windows-1257", 1257}, {"windows-1258", 1258},
};

static const char *name_of_page(int32_t page) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].code_page == page) return encodings[i].name;
    }
    return NULL;
}

static int32_t page_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (str_equal_fold(name, str_from(encodings[i].name))) return encodings[i].code_page;
    }
    return 0;
}

static bool get_encoding(Call *call) {
    bool by_name = call_has(call, 0, TYPE_STRING);
    uint16_t known[64] = {0};  // Some pages that were found, by their low bits.
    EACH_ROW (row, call) {
        int32_t page = by_name ? page_named(call_text(call, 0, row))
                               : (call_int(call, 0, row) ?: DEFAULT_PAGE);
        uint16_t *slot = &known[(uint32_t)page % COUNT_OF(known)];
        if (!page || (*slot != page && !name_of_page(page)))
            return THROW(call, E_UNSUPPORTED, "the encoding %s is not supported",
                         call_show(call, 0, row));
        RESULT(call, int32_t)[row] = *slot = (uint16_t)page;
    }
    return true;
}

// A character, and its bytes in a code page.
typedef struct {
    int32_t point;
    uint8_t size;
    char bytes[3];
} Spelling;

typedef struct {
    iconv_t converter;
    int32_t code_page;
    bool decodes;
    Spelling *known;  // Some that it has encoded, by their points' low bits.
} Recoder;

static void close_converter(void *converter) { iconv_close(converter); }

static bool recoder_select(Call *call, Recoder *r, int32_t code_page) {
    if (r->code_page == code_page) return true;
    const char *name = name_of_page(code_page);
    r->code_page = code_page;
    if (code_page == 65001) return true;
    r->converter = r->decodes ? iconv_open("utf-8", name) : iconv_open(name, "utf-8");
    if ((intptr_t)r->converter == -1)
        return THROW(call, E_UNSUPPORTED, "this machine lacks the encoding %s", name);
    arena_defer(call->arena, close_converter, r->converter);
    if (!r->known) r->known = NEW_ARRAY(call->arena, Spelling, KNOWN_SPELLINGS);
    memset(r->known, 0, KNOWN_SPELLINGS * sizeof *r->known);
    return true;
}

// Skips what cannot be converted, and gives what .NET puts in its place.
static Str skip_bad(const Recoder *r, Str *from, bool is_cut_short) {
    if (!r->decodes) return utf8_take(from) > UINT16_MAX ? STR("??") : STR("?");
    bool is_utf16 = r->code_page == 1200 || r->code_page == 1201;
    bool is_utf32 = r->code_page == 12000 || r->code_page == 12001;
    size_t unit = is_utf32 ? 4 : is_utf16 ? 2 : 1;
    *from = str_slice(*from, is_cut_short ? from->len : unit, from->len);
    return r->code_page == 20127 ? STR("?") : STR("\uFFFD");
}

void repair_utf8(Str from, Builder *out) {
    while (true) {
        size_t size = utf8_prefix(from, cpu_probe());
        builder_add(out, str_slice(from, 0, size));
        if (size == from.len) return;
        builder_point(out, REPLACEMENT_CHARACTER);
        bool is_lead = !utf8_continues(from.ptr[size++]);
        while (is_lead && size < from.len && utf8_continues(from.ptr[size])) size++;
        from = str_slice(from, size, from.len);
    }
}

static void recode_by_iconv(const Recoder *r, Str from, Builder *out) {
    size_t room = 8 * from.len + 8;  // UTF-7 needs the most, for a character that stands alone.
    char *to = builder_reserve(out, room);
    while (iconv(r->converter, (char **)&from.ptr, &from.len, &to, &room) == (size_t)-1) {
        Str mark = skip_bad(r, &from, errno == EINVAL);
        to = mempcpy(to, mark.ptr, mark.len);
        room -= mark.len;
    }
    iconv(r->converter, NULL, NULL, &to, &room);
    out->len = (size_t)(to - out->ptr);
}

// iconv is slow to refuse a character, so it is asked about each only once.
static void encode_characters(const Recoder *r, Str from, Builder *out) {
    for (Str rest = from; rest.len; from = rest) {
        int32_t point = utf8_take(&rest);
        Spelling *known = &r->known[point % KNOWN_SPELLINGS];
        if (point < 0x80) {
            builder_char(out, (char)point);
        } else if (known->point == point) {
            memcpy(builder_reserve(out, sizeof known->bytes), known->bytes, sizeof known->bytes);
            out->len += known->size;
        } else {
            size_t start = out->len;
            recode_by_iconv(r, str_slice(from, 0, from.len - rest.len), out);
            if (out->len - start > sizeof known->bytes) continue;
            *known = (Spelling){point, .size = (uint8_t)(out->len - start)};
            memcpy(known->bytes, out->ptr + start, known->size);
        }
    }
}

static void recode(const Recoder *r, Str from, Builder *out) {
    bool extends_ascii = r->code_page == 20127 || r->code_page == 28591 || r->code_page / 10 == 125;
    if (r->code_page == 65001) {
        repair_utf8(from, out);
    } else if (r->code_page == 1200 && !r->decodes) {
        builder_utf16(out, from);
    } else if (extends_ascii && text_is_ascii(from)) {
        builder_add(out, from);
    } else {
        (extends_ascii && !r->decodes ? encode_characters : recode_by_iconv)(r, from, out);
    }
}

// GetString, GetBytes or GetByteCount, by the result's type.
static bool recode_rows(Call *call) {
    Recoder r = {.decodes = call->result.type.kind == TYPE_STRING};
    Builder out = {.arena = call->arena};
    EACH_ROW (row, call) {
        TRY(recoder_select(call, &r, call_int(call, 0, row)));
        Str from;
        TRY(call_bytes(call, 1, row, &from));
        out.len = 0;
        if (r.decodes || r.code_page != 65001) {
            recode(&r, from, &out);
            from = builder_str(&out);
        }
        if (type_has_cells(call->result.type)) {
            call_take_or_copy(call, row, from, &out);
        } else {
            RESULT(call, int32_t)[row] = (int32_t)from.len;
        }
    }
    return true;
}

// Encoding.Convert(from, to, bytes)
static const Expr *convert_bytes(const Site *at, Type result, Exprs args) {
    static const Function function = {"Convert", .kernel = recode_rows, .required = NO_NULLS};
    const Expr *text =
        site_call(at, &function, NULLABLE(STRING), EXPRS(at->arena, args.items[0], args.items[2]));
    return site_call(at, &function, result, EXPRS(at->arena, args.items[1], text));
}

const Member encoding_members[] = {
    EXPANDED(STATIC_METHOD, CS_BYTES, "Convert", (CS_SELF, CS_SELF, CS_BYTES), convert_bytes),
    PROPERTY(CS_INT, "CodePage", .kernel = same_bytes, .required = 1),
    METHOD(CS_STRING, "GetString", (CS_BYTES, CS_INT, CS_INT), .kernel = recode_rows,
           .required = NO_NULLS),
    CONSTANT(CS_SELF, "UTF8", 65001),
    CONSTANT(CS_SELF, "UTF7", 65000),
    CONSTANT(CS_SELF, "Unicode", 1200),
    CONSTANT(CS_SELF, "BigEndianUnicode", 1201),
    CONSTANT(CS_SELF, "UTF32", 12000),
    CONSTANT(CS_SELF, "ASCII", 20127),
    CONSTANT(CS_SELF, "Default", DEFAULT_PAGE),
    STATIC(CS_SELF, "GetEncoding", (CS_INT), .kernel = get_encoding),
    STATIC(CS_SELF, "GetEncoding", (CS_STRING), .kernel = get_encoding, .required = 1),
    METHOD(CS_BYTES, "GetBytes", (CS_STRING), .kernel = recode_rows, .required = NO_NULLS),
    METHOD(CS_INT, "GetByteCount", (CS_STRING), .kernel = recode_rows, .required = NO_NULLS),
    METHOD(CS_STRING, "GetString", (CS_BYTES), .kernel = recode_rows, .required = NO_NULLS),
    {0},
};
