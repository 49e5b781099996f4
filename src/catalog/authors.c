// Which statement of which script made a table's version.
#include "base/utf8.h"
#include "catalog/internal.h"
#include "convert/parse.h"

// Puts the text on one line, and cuts it to fit.
static void abridge(Str text, char *out, size_t size) {
    static const char ellipsis[] = "...";
    size_t length = 0, taken = 0;
    for (text = trim_blanks(text); taken < text.len && length < size - sizeof ellipsis; taken++) {
        char byte = is_blank_byte(text.ptr[taken]) || !text.ptr[taken] ? ' ' : text.ptr[taken];
        if (byte != ' ' || (length && out[length - 1] != ' ')) out[length++] = byte;
    }
    length = utf8_prefix((Str){out, length}, (Cpu){0});
    out[length] = 0;
    if (taken < text.len) memcpy(out + length, ellipsis, sizeof ellipsis);
}

// Finding a line takes as long as the script is, so only one that changes a table is looked for.
void transaction_note_statement(Transaction *t, const char *operation, Str text, Pos pos) {
    Author *author = &t->author;
    author->turn++;
    author->operation = operation;
    author->pos = text.len ? NOWHERE : pos;
    Str script = pos.script ? pos.script->name : STR("");
    for (size_t i = 0; pos.script && i < pos.script->origins.count; i++) {
        const Origin *origin = &pos.script->origins.items[i];
        if (origin->offset <= pos.offset) script = origin->name;
    }
    abridge(text, author->text, sizeof author->text);
    abridge(script, author->script, sizeof author->script);
}

void authors_add(Transaction *t, Object *table) {
    Authors *authors = &table->authors;
    Author *author = &t->author;
    if (authors->last == author->turn) return;
    authors->last = author->turn;
    if (authors->count++) return;
    authors->operation = author->operation;
    authors->script = str_copy(t->arena, str_from(author->script));
    if (author->pos.script) {
        Location at = pos_locate(author->pos);
        Str rest = str_slice(at.text, at.offset, at.text.len);
        const char *end = memchr(rest.ptr, ';', rest.len);
        if (end) rest.len = (size_t)(end - rest.ptr);
        abridge(rest, author->text, sizeof author->text);
        authors->script = str_format(t->arena, "%s:%d", author->script, at.line);
    }
    authors->text = str_copy(t->arena, str_from(author->text));
}

void authors_store(Transaction *t, const Object *table, json_t *info) {
    const Authors *authors = &table->authors;
    Str text = authors->text;
    if (authors->count > 1)
        text = str_format(t->arena, "%.*s (and %d more)", STR_ARG(text), authors->count - 1);
    if (text.len) json_object_set_new(info, "tarnStatement", json_of_str(text));
    if (authors->script.len) json_object_set_new(info, "tarnScript", json_of_str(authors->script));
    if (t->watcher && *t->watcher->job_id)
        json_object_set_new(info, "tarnJob", json_string(t->watcher->job_id));
}
