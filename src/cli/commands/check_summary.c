#include "cli/commands/check_summary.h"

#include <stdio.h>
#include <stdlib.h>

#include "delta/json_tree.h"

enum { MOST_LINES_SHOWN = 8 };

typedef struct {
    FindingKind kind;
    Str text;
    size_t scripts, places;
    const CheckedScript *latest;
} Cause;
typedef LIST(Cause) Causes;

static const struct {
    const char *name, *status, *heading;
} kinds[] = {
    [FINDING_INPUT] = {"input", "runs", "Not in the way"},
    [FINDING_NOTE] = {"note", "runs", "Not in the way"},
    [FINDING_UNCHECKED] = {"unchecked", "runs", "Not checked"},
    [FINDING_UNSUPPORTED] = {"unsupported", "unsupported", "What tarn lacks"},
    [FINDING_ERROR] = {"error", "error", "Errors"},
};

// FINDING_NOTE at best.
static FindingKind verdict(const CheckedScript *script) {
    FindingKind worst = FINDING_NOTE;
    EACH (finding, script->findings) worst = MAX(worst, finding->kind);
    return worst;
}

static int by_weight(const void *first, const void *second) {
    const Cause *a = first, *b = second;
    if (a->kind != b->kind) return a->kind > b->kind ? -1 : 1;
    if (a->scripts != b->scripts) return a->scripts > b->scripts ? -1 : 1;
    return str_compare(a->text, b->text);
}

static Cause *cause_for(Arena *arena, Causes *causes, const Finding *finding) {
    EACH (cause, *causes) {
        if (cause->kind == finding->kind && str_equal(cause->text, finding->cause)) return cause;
    }
    APPEND(arena, causes, (Cause){.kind = finding->kind, .text = finding->cause});
    return &causes->items[causes->count - 1];
}

static Causes count_causes(Arena *arena, CheckedScripts scripts) {
    Causes causes = {0};
    EACH (script, scripts) {
        EACH (finding, script->findings) {
            Cause *cause = cause_for(arena, &causes, finding);
            cause->scripts += cause->latest != script;
            cause->places++;
            cause->latest = script;
        }
    }
    if (causes.count) qsort(causes.items, causes.count, sizeof *causes.items, by_weight);
    return causes;
}

// Names and messages come from scripts, and may hold anything.
static void print_line(Str text) {
    for (size_t i = 0; i < text.len; i++) putchar((uint8_t)text.ptr[i] < ' ' ? ' ' : text.ptr[i]);
    putchar('\n');
}

static bool say_the_same(const Finding *a, const Finding *b) {
    return a->kind == b->kind && str_equal(a->message, b->message) && str_equal(a->file, b->file) &&
           str_equal(a->hint, b->hint) && !a->line == !b->line;
}

// "line 3: ", or "lines 3, 8: " if later findings say the same. Those are marked as `shown`.
static void add_lines(Builder *out, const CheckedScript *script, size_t first, bool *shown) {
    const Finding *findings = script->findings.items;
    Builder others = {.arena = out->arena};
    int latest = findings[first].line, count = 1;
    for (size_t i = first + 1; i < script->findings.count; i++) {
        if (!say_the_same(&findings[first], &findings[i])) continue;
        shown[i] = true;
        if (findings[i].line != latest && ++count <= MOST_LINES_SHOWN)
            builder_format(&others, ", %d", findings[i].line);
        latest = findings[i].line;
    }
    if (!findings[first].line) return;
    if (count > MOST_LINES_SHOWN) builder_format(&others, " and %d more", count - MOST_LINES_SHOWN);
    builder_format(out, "line%s %d%.*s: ", count > 1 ? "s" : "", findings[first].line,
                   STR_ARG(builder_str(&others)));
}

static void print_finding(Arena *arena, const CheckedScript *script, size_t place, bool *shown) {
    const Finding *finding = &script->findings.items[place];
    Builder line = {.arena = arena};
    builder_add(&line, STR("    "));
    if (!str_equal(finding->file, script->script.name)) {
        builder_format(&line, "%.*s, ", STR_ARG(finding->file));
    }
    add_lines(&line, script, place, shown);
    if (finding->kind != FINDING_UNSUPPORTED) {
        builder_format(&line, "%s", kinds[finding->kind].name);
        if (finding->number && finding->kind == FINDING_ERROR)
            builder_format(&line, " %d", finding->number);
        builder_add(&line, STR(": "));
    }
    builder_add(&line, finding->message);
    bool shows_hint =
        finding->kind == FINDING_ERROR || str_starts_with(finding->hint, STR("That is in"));
    if (finding->hint.len && shows_hint) builder_format(&line, ". %.*s", STR_ARG(finding->hint));
    print_line(builder_str(&line));
}

static void print_script(Arena *arena, const CheckedScript *script) {
    size_t inputs = 0;
    EACH (finding, script->findings) inputs += finding->kind == FINDING_INPUT;
    Str needs = str_format(arena, " (%zu input%s not here)", inputs, inputs == 1 ? " is" : "s are");
    print_line(str_format(arena, "%.*s: %s%s%s", STR_ARG(script->script.name),
                          kinds[verdict(script)].status,
                          verdict(script) == FINDING_UNCHECKED ? ", as far as checked" : "",
                          inputs ? needs.ptr : ""));
    bool *shown = NEW_ARRAY(arena, bool, script->findings.count);
    for (size_t i = 0; i < script->findings.count; i++) {
        if (!shown[i] && script->findings.items[i].kind != FINDING_INPUT)
            print_finding(arena, script, i, shown);
    }
}

static void print_text(Arena *arena, CheckedScripts scripts, Causes causes) {
    EACH (script, scripts) print_script(arena, script);
    const char *heading = "";
    EACH (cause, causes) {
        if (strcmp(heading, kinds[cause->kind].heading) != 0) {
            heading = kinds[cause->kind].heading;
            printf("\n%s\n  scripts  places  cause\n", heading);
        }
        print_line(str_format(arena, "  %7zu  %6zu  %.*s", cause->scripts, cause->places,
                              STR_ARG(cause->text)));
    }
    putchar('\n');
}

// A file's name need not be UTF-8, as JSON must.
static json_t *text_json(Str text) {
    return json_stringn(text.ptr, text.len) ?: json_string(diag_show(text).text);
}

static json_t *script_json(const CheckedScript *script) {
    json_t *findings = json_array();
    EACH (f, script->findings) {
        json_array_append_new(
            findings,
            json_pack("{s:s,s:o,s:i,s:i,s:o?,s:o,s:o,s:o}", "kind", kinds[f->kind].name, "file",
                      text_json(f->file), "line", f->line, "column", f->column, "number",
                      f->number ? json_integer(f->number) : NULL, "message", text_json(f->message),
                      "hint", text_json(f->hint), "cause", text_json(f->cause)));
    }
    return json_pack("{s:o,s:s,s:s,s:o}", "path", text_json(script->script.name), "dialect",
                     script->dialect == DIALECT_TSQL ? "tsql" : "usql", "status",
                     kinds[verdict(script)].status, "findings", findings);
}

static void print_json(CheckedScripts scripts, Causes causes, const size_t *counts) {
    json_t *list = json_array(), *summary = json_array();
    EACH (script, scripts) json_array_append_new(list, script_json(script));
    EACH (cause, causes) {
        json_array_append_new(
            summary, json_pack("{s:s,s:o,s:I,s:I}", "kind", kinds[cause->kind].name, "cause",
                               text_json(cause->text), "scripts", (json_int_t)cause->scripts,
                               "places", (json_int_t)cause->places));
    }
    json_t *report = json_pack(
        "{s:o,s:o,s:{s:I,s:I,s:I}}", "scripts", list, "causes", summary, "totals", "runs",
        (json_int_t)counts[FINDING_NOTE] + (json_int_t)counts[FINDING_UNCHECKED], "unsupported",
        (json_int_t)counts[FINDING_UNSUPPORTED], "error", (json_int_t)counts[FINDING_ERROR]);
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(report);
}

bool print_check_summary(Arena *arena, CheckedScripts scripts, bool as_json, Diag *diag) {
    size_t counts[FINDING_KINDS] = {0};
    EACH (script, scripts) counts[verdict(script)]++;
    Causes causes = count_causes(arena, scripts);
    if (as_json) {
        print_json(scripts, causes, counts);
    } else {
        print_text(arena, scripts, causes);
    }
    fflush(stdout);
    size_t running = counts[FINDING_NOTE] + counts[FINDING_UNCHECKED];
    Builder totals = {.arena = arena};
    builder_format(&totals, "checked %zu script%s: %zu can run", scripts.count,
                   scripts.count == 1 ? "" : "s", running);
    if (counts[FINDING_UNCHECKED]) {
        builder_format(&totals, " (%zu checked only in part)", counts[FINDING_UNCHECKED]);
    }
    if (counts[FINDING_UNSUPPORTED]) {
        builder_format(&totals, ", %zu with what tarn lacks", counts[FINDING_UNSUPPORTED]);
    }
    if (counts[FINDING_ERROR]) builder_format(&totals, ", %zu with errors", counts[FINDING_ERROR]);
    if (running < scripts.count) {
        return FAIL(diag, counts[FINDING_ERROR] ? E_INVALID : E_UNSUPPORTED, NOWHERE, "%.*s",
                    STR_ARG(builder_str(&totals)));
    }
    fprintf(stderr, "tarn: %.*s\n", STR_ARG(builder_str(&totals)));
    return true;
}
