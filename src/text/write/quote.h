// Protects fields from being misread, by quotes and by a dialect's escape character.
#pragma once

#include "text/dialect.h"
#include "text/mark.h"
#include "text/write/fields.h"

typedef enum {
    QUOTE_NEVER,
    QUOTE_IF_NEEDED,  // A field that is empty, or holds a delimiter or a quote.
    QUOTE_ALWAYS,
} QuoteRule;

typedef struct {
    QuoteRule rule;
    Str quote, escape;
    Str specials[MOST_STOPS];  // What a field can't hold as it is.
    char stops[MOST_STOPS];    // Their first bytes.
    size_t special_count;
    bool checks;
    MarkKernel *mark;
} Quoter;

// Borrows the dialect's strings.
Quoter quoter_make(const TextDialect *dialect, QuoteRule rule, Cpu cpu);
// Whether it could change a field that is made of these bytes and is not empty.
bool quoter_minds(const Quoter *quoter, const char *alphabet);

typedef struct {
    Builder masks, spare;
} QuoteScratch;

// The first field that would be misread whatever `quoter_apply` does, or null. Only T-SQL's
// dialects are checked: with no quote, or one that is several bytes long, they can't protect every
// value.
const Str *quoter_find_unsafe(const Quoter *quoter, Fields *fields, QuoteScratch *scratch);
// Leaves the nulls as they are.
void quoter_apply(const Quoter *quoter, Fields *fields, QuoteScratch *scratch);
