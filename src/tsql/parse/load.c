// LOAD INTO.
#include "syntax/load.h"

#include "tsql/parse/rules.h"

// Gives the place of one of `words`.
static bool parse_choice(Parser *p, const char *words, const char *wanted, int *out) {
    *out = 0;
    for (const char *word = words; *word; ++*out) {
        size_t length = strcspn(word, " ");
        if (str_equal_fold(p->token->text, (Str){word, length})) return advance(p);
        word += length + !!word[length];
    }
    return unexpected(p, wanted);
}

static bool parse_key(Parser *p, LoadDef *out) { return parse_names_in_parentheses(p, &out->key); }
static bool parse_time(Parser *p, LoadDef *out) { return parse_expression(p, &out->as_of); }
static bool parse_sequence(Parser *p, LoadDef *out) { return parse_names(p, &out->sequence); }
static bool parse_condition(Parser *p, LoadDef *out) {
    return parse_expression(p, &out->delete_when);
}
static bool parse_surrogate(Parser *p, LoadDef *out) { return parse_name(p, &out->surrogate); }
static bool parse_archive(Parser *p, LoadDef *out) { return parse_expression(p, &out->archive); }

// watermark = name [ "LOOKBACK" expression [ "SECONDS" | "MINUTES" | "HOURS" | "DAYS" ] ]
static bool parse_watermark(Parser *p, LoadDef *out) {
    TRY(parse_name(p, &out->watermark));
    if (!take(p, "LOOKBACK")) return true;
    TRY(parse_expression(p, &out->lookback));
    out->lookback_seconds = take_any(p, "SECONDS SECOND")   ? 1
                            : take_any(p, "MINUTES MINUTE") ? 60
                            : take_any(p, "HOURS HOUR")     ? 3600
                            : take_any(p, "DAYS DAY")       ? 86400
                                                            : 0;
    return true;
}

static bool parse_scd_number(Parser *p, const char *numbers, const char *wanted, int *out) {
    TRY(parse_choice(p, numbers, wanted, out));
    *out = peek(p, -1)->text.ptr[0] - '0';
    return true;
}

// scd = number [ "(" name "TYPE" number { "," name "TYPE" number } ")" ]
static bool parse_scd(Parser *p, LoadDef *out) {
    out->has_scd = true;
    TRY(parse_scd_number(p, "0 1 2 3 4 6", "0, 1, 2, 3, 4 or 6", &out->scd));
    if (at_query(p, 0) || !take(p, "(")) return true;
    do {
        ScdDef *column = PUSH(p->arena, &out->scd_columns);
        TRY(parse_name(p, &column->column) && expect(p, "TYPE") &&
            parse_scd_number(p, "0 1 2 3 6", "0, 1, 2, 3 or 6", &column->type));
    } while (take(p, ","));
    return expect(p, ")");
}

// lookup = name "FROM" table "USING" "(" names ")" [ "AS" "OF" name ] [ "ON" "MISSING" choice ]
static bool parse_lookup(Parser *p, LoadDef *out) {
    LookupDef *lookup = PUSH(p->arena, &out->lookups);
    int choice = MISSING_UNKNOWN;
    TRY(parse_name(p, &lookup->column) && expect(p, "FROM") &&
        tsql_parse_table_name(p, &lookup->dimension) && expect(p, "USING") &&
        parse_names_in_parentheses(p, &lookup->using));
    if (take(p, "AS OF")) {
        if (!token_is_name(p->token)) {
            report_unexpected(p, "a column");
            diag_hint(p->diag, "This AS OF is the lookup's. Put the run's AS OF before LOOKUP.");
            return false;
        }
        lookup->as_of = token_name(advance(p));
    }
    if (take(p, "ON MISSING"))
        TRY(parse_choice(p, "UNKNOWN INFER PARK DROP FAIL", "UNKNOWN, INFER, PARK, DROP or FAIL",
                         &choice));
    lookup->on_missing = choice;
    return true;
}

static bool parse_on_delete(Parser *p, LoadDef *out) {
    int choice;
    TRY(parse_choice(p, "MARK REMOVE IGNORE", "MARK, REMOVE or IGNORE", &choice));
    out->on_delete = choice;
    return true;
}

static bool parse_on_new_column(Parser *p, LoadDef *out) {
    int choice;
    TRY(parse_choice(p, "ADD IGNORE FAIL", "ADD, IGNORE or FAIL", &choice));
    out->on_new_column = choice;
    return true;
}

static bool parse_limit(Parser *p, LoadDef *out) {
    return parse_expression(p, &out->delete_limit) && expect(p, "PERCENT");
}

static const struct {
    const char *phrase;
    bool (*parse)(Parser *p, LoadDef *out);
} clauses[] = {
    {"KEY", parse_key},
    {"AS OF", parse_time},
    {"SEQUENCE BY", parse_sequence},
    {"WATERMARK", parse_watermark},
    {"DELETE WHEN", parse_condition},
    {"SURROGATE KEY", parse_surrogate},
    {"SCD TYPE", parse_scd},
    {"LOOKUP", parse_lookup},
    {"ON DELETE", parse_on_delete},
    {"DELETE LIMIT", parse_limit},
    {"ON NEW COLUMN", parse_on_new_column},
    {"ARCHIVE TO", parse_archive},
};

static bool parse_clauses(Parser *p, LoadDef *out) {
    bool seen[COUNT_OF(clauses)] = {0};
    for (size_t i = 0; i < COUNT_OF(clauses);) {
        Pos pos = p->token->pos;
        if (!take(p, clauses[i].phrase)) {
            i++;
            continue;
        }
        if (seen[i] && clauses[i].parse != parse_lookup)
            return FAIL(p->diag, E_SYNTAX, pos, "%s is given twice", clauses[i].phrase);
        seen[i] = true;
        TRY(clauses[i].parse(p, out));
        i = 0;
    }
    return true;
}

// load = table "FROM" ( "DATES" "(" expression "," expression ")"
//                     | ( "SNAPSHOT" | "CHANGES" | "NEW" "FILES" ) "(" query ")" { clause } )
bool tsql_parse_load(Parser *p, Statement *out) {
    LoadDef *load = CLONE(p->arena, (LoadDef){.scd = 1});
    out->load = load;
    TRY(tsql_parse_table_name(p, &out->name) && expect(p, "FROM"));
    if (take(p, "DATES")) {
        load->source = FROM_DATES;
        return expect(p, "(") && parse_expression(p, PUSH(p->arena, &load->dates)) &&
               expect(p, ",") && parse_expression(p, PUSH(p->arena, &load->dates)) &&
               expect(p, ")");
    }
    if (take(p, "SNAPSHOT")) {
        load->source = FROM_SNAPSHOT;
    } else if (take(p, "NEW FILES")) {
        load->source = FROM_NEW_FILES;
    } else if (!take(p, "CHANGES")) {
        return unexpected(p, "SNAPSHOT, CHANGES, NEW FILES or DATES");
    }
    return parse_query_in_parentheses(p, &out->query) && parse_clauses(p, load);
}
