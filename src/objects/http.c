#include "objects/http.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <pthread.h>

#include "base/library.h"
#include "base/runtime.h"
#include "convert/parse.h"

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_cleanup) X(curl_easy_reset) \
    X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_multi_init) \
    X(curl_multi_cleanup) X(curl_multi_add_handle) X(curl_multi_remove_handle) \
    X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_info_read) X(curl_getdate)
// clang-format on
#undef curl_easy_setopt
#undef curl_easy_getinfo

static struct { CURL_FUNCTIONS(FUNCTION_POINTER) } curl;

enum {
    POLL_MS = 50,
    MOST_BULK_LINES = 64,
    BUFFER_BYTES = 256 << 10,
    MOST_RESERVED_BYTES = 1 << 30
};

// A multi handle keeps its connections open, and can be waited for with a time limit.
typedef struct Line {
    struct Line *next;
    CURLM *multi;
    CURL *easy;
} Line;

struct Http {
    const char *ca_file;
    int stall_seconds;
};

// A line takes three descriptors, so all containers share them, and few carry bulk at once. Other
// requests, such as a lease's renewal, never queue behind those.
static struct {
    pthread_mutex_t lock;  // Guards the rest.
    pthread_cond_t freed;
    int users, in_bulk;
    Arena *arena;
    Line *idle;
} lines = {.lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER};

static bool is_loopback(Arena *arena, Str authority) {
    Str host = text_cut(&authority, ':');
    struct in_addr address;
    if (str_is(host, "[")) return str_starts_with(authority, STR(":1]"));
    if (!inet_pton(AF_INET, str_to_c(arena, host), &address)) return str_is(host, "localhost");
    return ntohl(address.s_addr) >> 24 == 127;
}

bool endpoint_parse(Arena *arena, Str url, const char *setting, Endpoint *out, Diag *diag) {
    while (str_ends_with(url, STR("/"))) url.len--;
    Str rest = url;
    bool secure = text_take(&rest, "https://"), known = secure || text_take(&rest, "http://");
    Str path = rest, authority = text_cut(&path, '/');
    if (!known || !authority.len || !text_is_made_of(authority, ".-_:[]") ||
        !text_is_made_of(path, "/.-_~%")) {
        return FAIL(diag, E_USAGE, NOWHERE,
                    "%s must be an http:// or https:// URL with no user, password or query",
                    setting);
    }
    *out = (Endpoint){.origin = {url.ptr, url.len - rest.len + authority.len},
                      .authority = authority,
                      .path = str_slice(rest, authority.len, rest.len),
                      .secure = secure,
                      .loopback = is_loopback(arena, authority)};
    return true;
}

bool endpoint_require_private(Endpoint endpoint, const char *setting, Diag *diag) {
    return endpoint.secure || endpoint.loopback ||
           FAIL(diag, E_USAGE, NOWHERE, "%s must be an https:// URL, since tokens go over it",
                setting);
}

static void start_curl(void) { curl.curl_global_init(CURL_GLOBAL_DEFAULT); }

static void leave_lines(void *unused) {
    (void)unused;
    pthread_mutex_lock(&lines.lock);
    if (!--lines.users) {
        for (; lines.idle; lines.idle = lines.idle->next) {
            curl.curl_easy_cleanup(lines.idle->easy);
            curl.curl_multi_cleanup(lines.idle->multi);
        }
        arena_close(lines.arena);
    }
    pthread_mutex_unlock(&lines.lock);
}

bool http_open(Arena *arena, Str ca_file, int stall_seconds, Http **out, Diag *diag) {
#define SYMBOL(name) {#name, &curl.name},
    static const Symbol symbols[] = {CURL_FUNCTIONS(SYMBOL){0}};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(library_load("libcurl.so.4", "libcurl4", symbols, diag));
    pthread_once(&once, start_curl);
    *out = CLONE(arena, (Http){ca_file.len ? str_to_c(arena, ca_file) : NULL, stall_seconds});
    pthread_mutex_lock(&lines.lock);
    if (!lines.users++) lines.arena = arena_open(NULL);
    pthread_mutex_unlock(&lines.lock);
    arena_defer(arena, leave_lines, NULL);
    return true;
}

// Bulk that is cancelled gives its lines back at once, and so wakes whoever waits.
static Line *take_line(bool is_bulk) {
    pthread_mutex_lock(&lines.lock);
    while (is_bulk && lines.in_bulk == MOST_BULK_LINES)
        pthread_cond_wait(&lines.freed, &lines.lock);
    lines.in_bulk += is_bulk;
    Line *line = lines.idle ?: NEW(lines.arena, Line);
    lines.idle = line->next;
    pthread_mutex_unlock(&lines.lock);
    line->multi = line->multi ?: curl.curl_multi_init();
    line->easy = line->easy ?: curl.curl_easy_init();
    return line;
}

static void return_line(Line *line, bool is_bulk) {
    if (line->easy) curl.curl_easy_reset(line->easy);
    pthread_mutex_lock(&lines.lock);
    line->next = lines.idle;
    lines.idle = line;
    lines.in_bulk -= is_bulk;
    pthread_cond_signal(&lines.freed);
    pthread_mutex_unlock(&lines.lock);
}

typedef struct {
    Arena *arena;
    CURL *easy;
    HttpReceiver receiver;
    Pairs headers;
    Builder body;
    size_t placed;
    char error[CURL_ERROR_SIZE];
} Transfer;

static int status_of(CURL *easy) {
    long status = 0;
    curl.curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_header(char *bytes, size_t one, size_t size, void *argument) {
    Transfer *t = argument;
    Str value = str_copy(t->arena, (Str){bytes, one * size});
    if (str_starts_with(value, STR("HTTP/"))) t->headers.count = 0;  // Those were a proxy's.
    Str name = text_cut(&value, ':');
    APPEND(t->arena, &t->headers, (Pair){name, trim_blanks(value)});
    return size;
}

static size_t take_body(char *bytes, size_t one, size_t size, void *argument) {
    Transfer *t = argument;
    if (t->receiver.place && status_of(t->easy) / 100 == 2) {
        if (size > t->receiver.size - t->placed) return 0;
        memcpy((char *)t->receiver.place + t->placed, bytes, size);
        t->placed += size;
        return size;
    }
    if (!t->body.len) {
        uint64_t promised = text_number(pairs_get(t->headers, "content-length"));
        builder_reserve(&t->body, MIN(promised, MOST_RESERVED_BYTES));
    }
    builder_add(&t->body, (Str){bytes, one * size});
    return size;
}

static void add_line(Arena *arena, struct curl_slist **list, Str line) {
    *list = CLONE(arena, (struct curl_slist){(char *)str_to_c(arena, line), *list});
}

// False if a value would break out of its line.
static bool list_headers(const HttpRequest *request, Arena *arena, struct curl_slist **out) {
    *out = NULL;
    add_line(arena, out, STR("Expect:"));
    if (!pairs_get(request->headers, "content-type").len)
        add_line(arena, out, STR("Content-Type:"));
    EACH (header, request->headers) {
        for (size_t i = 0; i < header->value.len; i++) TRY(!iscntrl((uint8_t)header->value.ptr[i]));
        add_line(arena, out,
                 str_format(arena, "%.*s: %.*s", STR_ARG(header->name), STR_ARG(header->value)));
    }
    return true;
}

static void set_options(const Http *http, const HttpRequest *request, struct curl_slist *headers,
                        Transfer *t) {
#define SET(option, value) curl.curl_easy_setopt(t->easy, CURLOPT_##option, value)
    Str url =
        str_format(t->arena, "%.*s%.*s%s%.*s", STR_ARG(request->endpoint.origin),
                   STR_ARG(request->path), request->query.len ? "?" : "", STR_ARG(request->query));
    SET(URL, str_to_c(t->arena, url));
    SET(PATH_AS_IS, 1L);
    SET(CUSTOMREQUEST, request->method);
    SET(HTTPHEADER, headers);
    SET(USERAGENT, "tarn");
    SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    SET(NOSIGNAL, 1L);
    SET(QUICK_EXIT, 1L);  // Giving up does not wait for the resolver.
    SET(BUFFERSIZE, (long)BUFFER_BYTES);
    SET(ERRORBUFFER, t->error);
    SET(HEADERFUNCTION, take_header);
    SET(HEADERDATA, t);
    SET(WRITEFUNCTION, take_body);
    SET(WRITEDATA, t);
    if (http->ca_file) SET(CAINFO, http->ca_file);
    if (request->endpoint.loopback) SET(PROXY, "");
    if (!strcmp(request->method, "HEAD")) SET(NOBODY, 1L);
    if (request->method[0] == 'P') {
        SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        SET(POSTFIELDS, request->body.ptr ?: "");
        SET(UPLOAD_BUFFERSIZE, (long)BUFFER_BYTES);
    }
}

static curl_off_t bytes_moved(const Transfer *t) {
    curl_off_t up = 0, down = 0;
    curl.curl_easy_getinfo(t->easy, CURLINFO_SIZE_UPLOAD_T, &up);
    curl.curl_easy_getinfo(t->easy, CURLINFO_SIZE_DOWNLOAD_T, &down);
    return up + down;
}

static CURLcode drive(const Http *http, CURLM *multi, Transfer *t) {
    double moved_at = clock_seconds();
    for (curl_off_t moved = 0;;) {
        int running, left;
        if (curl.curl_multi_perform(multi, &running)) return CURLE_FAILED_INIT;
        CURLMsg *done = curl.curl_multi_info_read(multi, &left);
        if (done) return done->data.result;
        if (bytes_moved(t) != moved) moved = bytes_moved(t), moved_at = clock_seconds();
        if (clock_seconds() - moved_at > http->stall_seconds) return CURLE_OPERATION_TIMEDOUT;
        if (t->receiver.gives_up(t->receiver.context)) return CURLE_ABORTED_BY_CALLBACK;
        curl.curl_multi_poll(multi, NULL, 0, POLL_MS, NULL);
    }
}

// To libcurl, a reply that is cut among its headers may be a whole one with no body.
static bool headers_ended(const Transfer *t) {
    return t->headers.count && !trim_blanks(t->headers.items[t->headers.count - 1].name).len;
}

static HttpReply reply_of(const Transfer *t, CURLcode result) {
    if (!result && !headers_ended(t)) result = CURLE_PARTIAL_FILE;
    if (!result) {
        Str body = t->placed ? (Str){t->receiver.place, t->placed} : builder_str(&t->body);
        return (HttpReply){.status = status_of(t->easy), .headers = t->headers, .body = body};
    }
    const char *why = result == CURLE_WRITE_ERROR ? "it sent more than the range that was asked for"
                      : t->error[0]               ? t->error
                                                  : curl.curl_easy_strerror(result);
    return (HttpReply){.failure = str_copy(t->arena, str_from(why)),
                       .lasting = result == CURLE_PEER_FAILED_VERIFICATION ||
                                  result == CURLE_SSL_CACERT_BADFILE ||
                                  result == CURLE_URL_MALFORMAT || result == CURLE_WRITE_ERROR};
}

HttpReply http_exchange(Http *http, const HttpRequest *request, HttpReceiver receiver,
                        Arena *arena) {
    struct curl_slist *headers;
    if (!list_headers(request, arena, &headers))
        return (HttpReply){.failure = STR("a credential holds a control character"),
                           .lasting = true};
    Line *line = take_line(receiver.is_bulk);
    Transfer t = {arena, line->easy, receiver, .body.arena = receiver.arena};
    CURLcode result = CURLE_OUT_OF_MEMORY;
    if (line->multi && line->easy) {
        set_options(http, request, headers, &t);
        curl.curl_multi_add_handle(line->multi, line->easy);
        result = drive(http, line->multi, &t);
        curl.curl_multi_remove_handle(line->multi, line->easy);
    }
    HttpReply reply = reply_of(&t, result);
    return_line(line, receiver.is_bulk);
    return reply;
}

int64_t http_parse_date(Arena *arena, Str text) {
    return curl.curl_getdate(str_to_c(arena, text), NULL);
}
