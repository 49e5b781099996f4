/* libtarn: runs U-SQL and Synapse T-SQL on a lake, inside your program.
 *
 * One thread uses a connection at a time, but for tarn_cancel. Any number of connections, in any
 * number of processes, may work on one lake. A child of fork() opens its own: it cannot use its
 * parent's connections or streams, and tarn_close leaves them alone. All text is UTF-8. */
#ifndef TARN_H
#define TARN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TARN_API __attribute__((visibility("default")))

/* From any copy of Arrow's C interfaces, such as the tarn_arrow.h beside this file. */
struct ArrowArrayStream;

typedef struct tarn_connection tarn_connection;

/* The tarn program's exit statuses. */
typedef enum { TARN_OK, TARN_FAILED, TARN_WRONG_CALL, TARN_UNSUPPORTED } tarn_status;
typedef enum { TARN_USQL, TARN_TSQL } tarn_dialect;

/* Zero gives each field its default. tarn_open copies them all. */
typedef struct {
    const char *database;
    const char *const *mounts;   /* "PREFIX=DIR", ending with NULL. */
    const char *const *settings; /* "NAME=VALUE" as for --set, ending with NULL. */
    int threads;
    size_t memory_bytes;
    /* Gets PRINT and warnings, on a thread of tarn's. */
    void (*on_message)(void *context, const char *text);
    void *context;
} tarn_options;

/* `options` may be NULL. `*out` must be closed even after a failure, of which it has the error. */
TARN_API tarn_status tarn_open(const char *lake, const tarn_options *options,
                               tarn_connection **out);
/* Waits for a query that is still running, and rolls back an open transaction. */
TARN_API void tarn_close(tarn_connection *connection);

/* Runs a script as `tarn run` does, and drops its result sets. */
TARN_API tarn_status tarn_run(tarn_connection *connection, tarn_dialect dialect,
                              const char *script);

/* Starts one batch of T-SQL, which stops at its first error, and gives its first result set.
 * The parameters are @p1, @p2 and so on, of type nvarchar; one may be NULL.
 * `out->release` is NULL if the batch ended without a result set. Otherwise rows arrive as they are
 * made, and the stream ends at the next result set, or with the batch and its error.
 * Releasing the stream early, or another call on the connection, drops the remaining rows; the
 * batch still runs to its end unless it is cancelled. Arrays outlive their stream and connection.
 */
TARN_API tarn_status tarn_query(tarn_connection *connection, const char *sql,
                                size_t parameter_count, const char *const *parameters,
                                struct ArrowArrayStream *out);
/* The same for the batch's next result set. */
TARN_API tarn_status tarn_next_result(tarn_connection *connection, struct ArrowArrayStream *out);

/* From any thread: stops what is running. The statement that it stops changes nothing. */
TARN_API void tarn_cancel(tarn_connection *connection);

/* Of the last call that failed, until the next call: its message with the place and a hint, and
 * T-SQL's error number or 0. */
TARN_API const char *tarn_error(const tarn_connection *connection);
TARN_API int tarn_error_number(const tarn_connection *connection);

TARN_API const char *tarn_version(void);

#ifdef __cplusplus
}
#endif
#endif
