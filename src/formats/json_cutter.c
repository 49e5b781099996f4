#include "formats/json_cutter.h"

#include "formats/json_brackets.h"
#include "formats/json_values.h"
#include "text/read/bad_row.h"
#include "text/read/decoder.h"

enum {
    CUT_BYTES = 256 << 10,
    MOST_UNIT_MB = 512,
    LONGEST_WORD = 16,  // A mistake this near the end of the text may be a word that was cut.
    OUTSIDE_OBJECTS = -2,
};

// An opened container. The first is the file itself, which has no closer.
typedef struct {
    JsonLevel level;
    int step;  // The one that picks among its members, OFF_THE_PATH or OUTSIDE_OBJECTS.
} Opened;

struct JsonCutter {
    OpenFile file;
    const JsonQuery *path;
    bool whole_objects;
    Decoder *decoder;
    bool drained;
    Buffer rest;      // Read, but in no unit yet. It starts between two tokens.
    uint64_t offset;  // Of `rest`.
    Buffer brackets;
    bool has_brackets;
    Builder scratch;
    Opened opened[JSON_MOST_NESTING];
    int depth;
};

bool json_cutter_open(OpenFile file, const JsonQuery *path, bool whole_objects, JsonCutter **out,
                      Diag *diag) {
    JsonCutter *c = *out = NEW(file.arena, JsonCutter);
    *c = (JsonCutter){file, path, whole_objects, .scratch.arena = file.arena,
                      .opened[0].step = OUTSIDE_OBJECTS};
    buffer_open(&c->rest, file.arena, &file.runtime->budget);
    buffer_open(&c->brackets, file.arena, &file.runtime->budget);
    return decoder_open_as_evident(file.arena, file.file, CODE_PAGE_UTF8, &c->decoder, diag);
}

// Lines are counted only now, by reading the file again.
bool json_fail_at(const JsonCutter *c, const JsonCut *cut, const char *at, Str column, Diag *diag) {
    TRY(c);
    Decoder *decoder;
    TRY(decoder_open_as_evident(c->file.arena, c->file.file, CODE_PAGE_UTF8, &decoder, diag));
    char *text = arena_alloc(c->file.arena, CUT_BYTES), previous = 0;
    uint64_t left = cut->offset + (uint64_t)(at - cut->text.ptr);
    int64_t line = 1;
    for (DecodedPiece piece = {0}; left && !piece.last;) {
        TRY(decoder_read(decoder, text, CUT_BYTES, &piece, diag));
        for (size_t i = 0; i < piece.size && left; previous = text[i++], left--)
            line += text[i] == '\r' || (text[i] == '\n' && previous != '\r');
    }
    return fail_at(in_file_path(c->file.file), line, column, diag);
}

static bool check_unit_size(const JsonCutter *c, Diag *diag) {
    // It is held twice, and the next read doubles it.
    bool fits = c->rest.len <= MAX(c->file.runtime->budget.limit / 3, CUT_BYTES);
    if (fits && c->rest.len < (size_t)MOST_UNIT_MB << 20) return true;
    if (fits) {
        diag_set(diag, E_LIMIT, NOWHERE, "cannot hold a JSON value of more than %d MB",
                 MOST_UNIT_MB);
    } else {
        budget_exhausted("the JSON value that starts here", diag);
    }
    diag_hint(diag, "JsonExtractor needs little memory for a path such as \"items[*]\".");
    return false;
}

// Makes the cut's text the rest and at least as much again.
static bool read_more(JsonCutter *c, JsonCut *cut, Diag *diag) {
    size_t room = MAX(CUT_BYTES, c->rest.len);
    char *text =
        (char *)buffer_reuse(&cut->bytes, BUFFER_SLACK + c->rest.len + room) + BUFFER_SLACK;
    if (c->rest.len) memcpy(text, c->rest.ptr, c->rest.len);
    DecodedPiece piece = {.last = true};
    if (!c->drained) TRY(decoder_read(c->decoder, text + c->rest.len, room, &piece, diag));
    c->drained = piece.last;
    cut->text = (Str){text, c->rest.len + piece.size};
    cut->text.len -= c->drained && str_ends_with(cut->text, END_OF_FILE);
    cut->offset = c->offset;
    memset(text + cut->text.len, 0, BUFFER_SLACK);
    uint64_t *masks = buffer_reuse(&c->brackets, cut->text.len / 8 + sizeof *masks);
    c->has_brackets = json_mark_brackets(cut->text, c->file.runtime->cpu, masks);
    return true;
}

// What the path makes of a member of an opened container.
static JsonUnit follow_path(JsonCutter *c, const Opened *parent, JsonValue key, int first_byte) {
    JsonUnit unit = {.step = OFF_THE_PATH};
    if (parent->step == OUTSIDE_OBJECTS) {
        const JsonSelector *first = c->path->steps.items;
        bool takes_array = first && !first->recursive && first->kind >= SELECT_SLICES;
        unit.step = first_byte == '[' && !takes_array ? OUTSIDE_OBJECTS : 0;
    } else if (parent->step != OFF_THE_PATH) {
        const JsonSelector *step = &c->path->steps.items[parent->step];
        JsonPlace member = {.key = key, .index = parent->level.count - 1};
        unit.filtered = step->kind == SELECT_FILTER && !key.text.len;
        if (unit.filtered || json_selects(step, &member, 0, &c->scratch))
            unit.step = parent->step + 1;
    }
    return unit;
}

static bool may_open(const JsonCutter *c, JsonUnit unit, int first_byte) {
    TRY(first_byte == '[' || (first_byte == '{' && !c->whole_objects));
    if (unit.step < 0) return true;
    TRY(!unit.filtered && (size_t)unit.step < c->path->steps.count);
    const JsonSelector *step = &c->path->steps.items[unit.step];
    return !step->recursive && !step->from_end;
}

static bool open_container(JsonCutter *c, JsonScanner *s, Opened parent, int step) {
    s->too_deep = c->depth + 1 == JSON_MOST_NESTING;
    TRY(!s->too_deep);
    c->opened[c->depth++] = parent;
    c->opened[c->depth].step = step;
    return json_enter(s, &c->opened[c->depth].level);
}

// Takes a member, or the start or end of an opened container. A failure changes only `s`.
static bool advance(JsonCutter *c, JsonCut *cut, JsonScanner *s) {
    Opened parent = c->opened[c->depth];
    JsonValue key = {0}, value;
    JsonArrival arrival = c->depth ? json_to_member(s, &parent.level, &key) : JSON_AT_VALUE;
    c->depth -= arrival == JSON_AT_END;
    if (arrival != JSON_AT_VALUE) return arrival == JSON_AT_END;
    int first_byte = json_peek(s);
    JsonUnit unit = follow_path(c, &parent, key, first_byte);
    if (unit.step == OUTSIDE_OBJECTS) return open_container(c, s, parent, unit.step);
    bool is_container = first_byte == '{' || first_byte == '[';
    size_t start = (size_t)(s->at - cut->text.ptr), end = 0;
    if (is_container && c->has_brackets)
        end = json_container_end(cut->text, (const uint64_t *)c->brackets.ptr, start);
    if (end) {
        s->at = cut->text.ptr + end;
    } else if (!json_take_value(s, 0, &value)) {
        TRY(cut->text.len - start >= CUT_BYTES / 2 && may_open(c, unit, first_byte));
        s->at = cut->text.ptr + start;
        return open_container(c, s, parent, unit.step);
    }
    TRY(is_container || s->at < s->end || c->drained);  // A number may go on.
    // Field by field: copying a struct that was just changed would stall.
    JsonUnit *added = buffer_extend(&cut->units, sizeof unit);
    added->text = str_slice(cut->text, start, (size_t)(s->at - cut->text.ptr));
    added->step = unit.step;
    added->filtered = unit.filtered;
    c->opened[c->depth].level.count = parent.level.count;
    return true;
}

bool json_cutter_next(JsonCutter *c, JsonCut *cut, Diag *diag) {
    for (cut->units.len = 0; !cut->units.len && (!c->drained || c->rest.len || c->depth);) {
        TRY(runtime_check(c->file.runtime, diag) && read_more(c, cut, diag));
        JsonScanner s = json_scanner(cut->text, true), good = s;
        while (advance(c, cut, &s)) good.at = s.at;
        c->offset += (uint64_t)(good.at - cut->text.ptr);
        c->rest.len = 0;
        buffer_add(&c->rest, (Str){good.at, (size_t)(good.end - good.at)});
        if (cut->units.len) break;
        JsonScanner ahead = good;
        json_peek(&ahead);
        if (ahead.at < ahead.end) good = ahead;
        if (c->drained && !c->depth && ahead.at == ahead.end) {
            c->rest.len = 0;
        } else if (c->drained || s.end - s.at > LONGEST_WORD) {
            json_fail(&s, diag);
            return json_fail_at(c, cut, s.at == s.end ? good.at : s.at, STR(""), diag);
        } else if (!check_unit_size(c, diag)) {
            return json_fail_at(c, cut, good.at, STR(""), diag);
        }
    }
    return true;
}
