// Fills the gaps of page/page.html. The page's own script draws everything, from the records.
#include "report/report.h"

#include <assert.h>
#include <errno.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/embed.h"

EMBED(report_frame, "src/report/page/page.html");
EMBED(report_style, "build/report/page.css");
EMBED(report_script, "build/report/page.js");

// Writes the frame up to `gap`, and gives the rest after it.
static const char *write_until(const char *frame, const char *gap, FILE *out) {
    const char *at = strstr(frame, gap);
    assert(at);
    fwrite(frame, 1, (size_t)(at - frame), out);
    return at + strlen(gap);
}

// How a Content-Security-Policy names the one text that it allows.
static void write_hash(const char *text, FILE *out) {
    unsigned char digest[SHA256_DIGEST_LENGTH], base64[2 * sizeof digest];
    SHA256((const unsigned char *)text, strlen(text), digest);
    EVP_EncodeBlock(base64, digest, sizeof digest);
    fprintf(out, "'sha256-%s'", base64);
}

// JSON has `<` only in strings. Without it nothing can end the element that holds the records.
static int write_escaped(const char *text, size_t size, void *out) {
    for (const char *at; (at = memchr(text, '<', size)); text = at + 1) {
        fwrite(text, 1, (size_t)(at - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(at + 1 - text);
    }
    return fwrite(text, 1, size, out) == size ? 0 : -1;
}

static bool write_record(const json_t *record, FILE *out) {
    return !json_dump_callback(record, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

static bool write_page(const json_t *first, const json_t *second, FILE *out) {
    const char *rest = write_until(report_frame, "{{style hash}}", out);
    write_hash(report_style, out);
    rest = write_until(rest, "{{script hash}}", out);
    write_hash(report_script, out);
    rest = write_until(rest, "{{style}}", out);
    fputs(report_style, out);
    rest = write_until(rest, "{{records}}", out);
    TRY(write_record(first, out));
    if (second) TRY(fputc(',', out) != EOF && write_record(second, out));
    rest = write_until(rest, "{{script}}", out);
    fputs(report_script, out);
    fputs(rest, out);
    return !fflush(out) && !ferror(out);
}

bool report_save(const char *path, const json_t *first, const json_t *second, Diag *diag) {
    FILE *out = fopen(path, "we");
    bool ok = out && write_page(first, second, out);
    if (out && fclose(out)) ok = false;
    if (ok) return true;
    diag_set(diag, E_USAGE, NOWHERE, "cannot write %s: %s", path, strerror(errno));
    struct stat file;
    if (out && !lstat(path, &file) && S_ISREG(file.st_mode)) remove(path);
    return false;
}
