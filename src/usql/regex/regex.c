#include "usql/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

#include "convert/unicode.h"

enum { KEPT_PATTERNS = 64, MOST_STEPS = 50000000, MOST_STACK_KB = 64 << 10 };

struct Regex {
    Arena *arena;  // Null in an unused place.
    Str pattern;
    RegexOptions options;
    RegexGroups groups;
    pcre2_code *code, *ascii_code;  // The second may be null.
    pcre2_match_data *data;
    pcre2_match_context *context;
    bool is_native;
    uint64_t last_use;
};

typedef struct {
    Arena *arena;
    Regex kept[KEPT_PATTERNS];
    uint64_t uses;
    pcre2_match_context *context;
} Cache;

static pthread_key_t cache_key;

static void close_cache(void *cache) { arena_close(((Cache *)cache)->arena); }
static void make_key(void) { pthread_key_create(&cache_key, close_cache); }
static void free_context(void *context) { pcre2_match_context_free(context); }
static void free_stack(void *stack) { pcre2_jit_stack_free(stack); }
static void free_code(void *code) { pcre2_code_free(code); }
static void free_data(void *data) { pcre2_match_data_free(data); }

static Cache *thread_cache(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    Cache *cache = pthread_getspecific(cache_key);
    if (cache) return cache;
    Arena *arena = arena_open(NULL);
    cache = NEW(arena, Cache);
    cache->arena = arena;
    cache->context = pcre2_match_context_create(NULL);
    arena_defer(arena, free_context, cache->context);
    pcre2_jit_stack *stack = pcre2_jit_stack_create(32 << 10, MOST_STACK_KB << 10, NULL);
    arena_defer(arena, free_stack, stack);
    pcre2_jit_stack_assign(cache->context, NULL, stack);
    pcre2_set_match_limit(cache->context, MOST_STEPS);
    pcre2_set_heap_limit(cache->context, MOST_STACK_KB);
    pthread_setspecific(cache_key, cache);
    return cache;
}

static bool refuse_pattern(const Regex *r, int error, Diag *diag) {
    if (error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH)
        return regex_refuse(diag, E_UNSUPPORTED, r->pattern, "a lookbehind of varying length");
    char cause[128];
    pcre2_get_error_message(error, (PCRE2_UCHAR *)cause, sizeof cause);
    return regex_refuse(diag, E_BAD_ARGUMENT, r->pattern, cause);
}

static bool compile(Regex *r, bool for_ascii, pcre2_code **out, Diag *diag) {
    Str text;
    TRY(regex_translate(r->arena, r->pattern, r->options, for_ascii, &text, &r->groups, diag));
    uint32_t flags = PCRE2_ALT_CIRCUMFLEX | (for_ascii ? 0 : PCRE2_UTF | PCRE2_UCP);
    if (r->options & REGEX_IGNORE_CASE) flags |= PCRE2_CASELESS;
    if (r->options & REGEX_MULTILINE) flags |= PCRE2_MULTILINE;
    if (r->options & REGEX_SINGLELINE) flags |= PCRE2_DOTALL;
    int error;
    *out = pcre2_compile((PCRE2_SPTR)text.ptr, text.len, flags, &error, &(PCRE2_SIZE){0}, NULL);
    // A character past one byte leaves only the general code.
    if (!*out) return for_ascii || refuse_pattern(r, error, diag);
    arena_defer(r->arena, free_code, *out);
    r->is_native &= !pcre2_jit_compile(*out, PCRE2_JIT_COMPLETE);
    return true;
}

bool regex_open(Str pattern, RegexOptions options, Regex **out, Diag *diag) {
    Cache *cache = thread_cache();
    Regex *oldest = cache->kept;
    for (Regex *r = cache->kept; r < cache->kept + KEPT_PATTERNS; r++) {
        if (r->last_use < oldest->last_use) oldest = r;
        if (!r->data || r->options != options || !str_equal(r->pattern, pattern)) continue;
        r->last_use = ++cache->uses;
        *out = r;
        return true;
    }
    Regex *r = *out = oldest;
    if (r->arena) arena_close(r->arena);
    Arena *arena = arena_open(cache->arena);
    *r = (Regex){arena, str_copy(arena, pattern), options, .context = cache->context,
                 .is_native = true};
    TRY(compile(r, false, &r->code, diag) && compile(r, true, &r->ascii_code, diag));
    r->data = pcre2_match_data_create_from_pattern(r->code, NULL);
    arena_defer(arena, free_data, r->data);
    r->last_use = ++cache->uses;
    return true;
}

RegexGroups regex_groups(const Regex *regex) { return regex->groups; }

Matches regex_matches(Regex *regex, Str text) {
    return (Matches){regex, text, .is_ascii = text_is_ascii(text)};
}

bool regex_next(Matches *m, Diag *diag) {
    Regex *r = m->regex;
    m->match = (Str){0};
    if (m->next > m->text.len) return true;
    const pcre2_code *code = m->is_ascii && r->ascii_code ? r->ascii_code : r->code;
    int result = (r->is_native ? pcre2_jit_match : pcre2_match)(
        code, (PCRE2_SPTR)m->text.ptr, m->text.len, m->next, PCRE2_NO_UTF_CHECK, r->data,
        r->context);
    if (result == PCRE2_ERROR_NOMATCH) return true;
    if (result < 0) {
        diag_set(diag, E_LIMIT, NOWHERE, "the pattern %s backtracks too much on %s",
                 diag_show(r->pattern).text, diag_show(m->text).text);
        diag_hint(diag, "Avoid a repetition inside a repetition, such as (a+)+, or use (?>...).");
        return false;
    }
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(r->data);
    m->match = str_slice(m->text, ends[0], ends[1]);
    m->next = ends[1] + !m->match.len;
    while (m->next < m->text.len && utf8_continues(m->text.ptr[m->next])) m->next++;
    return true;
}

Str regex_captured(const Matches *m, const RegexGroup *group) {
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(m->regex->data), *last = NULL;
    EACH (place, group->places) {
        const PCRE2_SIZE *pair = ends + 2 * (size_t)*place;
        if (pair[0] != PCRE2_UNSET && (!last || pair[1] >= last[1])) last = pair;
    }
    return last ? str_slice(m->text, last[0], last[1]) : (Str){0};
}
