// The table function `pieces_n(site)`, for engine n. Each of its lanes takes the next piece,
// fetches it, passes on the rows of a query over it on another connection, and lets go of it. So
// one lane fetches while others compute, and none waits for another.
#include "engine/pieces.h"

enum { LARGEST_PIECE_BYTES = 64 << 20, MOST_PIECE_FILES = 256 };

struct PieceSite {
    ParquetScan scan;
    Request *request;
    LIST(FileReads) pieces;
    uint64_t rows, most_lanes;
    pthread_mutex_t lock;
    Arena *lanes;  // Under `lock`. They last as long as the request, as DuckDB frees its own late.
};

typedef struct {
    PieceSite *site;
    Fields wanted;
    // Null between pieces.
    Request *request;
    duckdb_result *result;
    duckdb_data_chunk chunk;
} Lane;

// A piece has at least one row group. If those are large, there are fewer lanes.
static void cut_pieces(Request *r, PieceSite *site) {
    const FileReads *all = &site->scan.reads;
    uint64_t room = cache_spare_bytes(r->cache), threads = (uint64_t)r->engine->runtime->threads;
    uint64_t most_bytes = MIN(room / threads, LARGEST_PIECE_BYTES), bytes = 0, largest = 1;
    FileReads *piece = NULL;
    EACH (read, all->files) {
        ReadFile *part = NULL;
        EACH (need, read->needs) {
            if (!piece || bytes + need->bytes > most_bytes ||
                (!part && piece->files.count == MOST_PIECE_FILES)) {
                piece = PUSH(r->arena, &site->pieces);
                piece->columns = all->columns;
                part = NULL;
                bytes = 0;
            }
            if (!part) {
                *(part = PUSH(r->arena, &piece->files)) = *read;
                part->needs = (Needs){.items = need};
            }
            part->needs.count++;
            bytes += need->bytes;
            largest = MAX(largest, bytes);
        }
        site->rows += read->needed_rows;
    }
    site->most_lanes = MAX(MIN(room / largest, site->pieces.count), 1);
}

bool sql_parquet_scan(Request *r, ParquetScan *scan, Diag *diag) {
    bool fits;
    TRY(fetch_if_room(r, &scan->reads, &fits, diag));
    if (fits) return scan->write(r, scan->context, &scan->reads, diag);
    PieceSite *site = CLONE(r->arena, (PieceSite){*scan, r, .lock = PTHREAD_MUTEX_INITIALIZER,
                                                  .lanes = arena_open(r->arena)});
    cut_pieces(r, site);
    SQL(r, "SELECT * FROM pieces_%d(%zu)", r->engine->number, r->pieces.count);
    APPEND(r->arena, &r->pieces, site);
    return true;
}

// DuckDB never forgets an engine's functions, so these are kept and used again.
static Engine *take_spare(Engine *engine) {
    pthread_mutex_lock(&engine->spares_lock);
    Engine *spare = engine->spares.count ? engine->spares.items[--engine->spares.count]
                                         : engine_join(engine->arena, engine->database);
    pthread_mutex_unlock(&engine->spares_lock);
    engine_lend(spare, engine->runtime, engine->store);
    return spare;
}

static void close_piece(void *argument) {
    Lane *lane = argument;
    if (!lane->request) return;
    Engine *engine = lane->site->request->engine, *spare = lane->request->engine;
    duckdb_destroy_data_chunk(&lane->chunk);
    arena_close(lane->request->arena);
    lane->request = NULL;
    pthread_mutex_lock(&engine->spares_lock);
    APPEND(engine->arena, &engine->spares, spare);
    pthread_mutex_unlock(&engine->spares_lock);
}

static bool write_piece(Lane *lane, FileReads piece, Diag *diag) {
    const ParquetScan *scan = &lane->site->scan;
    Request *r = lane->request = request_open(take_spare(lane->site->request->engine));
    r->cache = lane->site->request->cache;
    piece.files.items =
        arena_copy(r->arena, piece.files.items, piece.files.count * sizeof(ReadFile));
    TRY(engine_start(r->engine, diag) && fetch_piece(r, &piece, diag));
    if (!scan->fields.count) SQL(r, "SELECT 1");
    EACH (field, lane->wanted) {
        Str type = sql_type(r->arena, field->type);
        SQL(r, "%sc%d::%.*s", field == lane->wanted.items ? "SELECT " : ", ", field->id,
            STR_ARG(type));
    }
    SQL(r, " FROM (");
    TRY(scan->write(r, scan->context, &piece, diag));
    SQL(r, ")%s", scan->filter ? " WHERE " : "");
    if (scan->filter) sql_condition(r, scan->filter);
    return true;
}

static bool note_failure(const Lane *lane, const Diag *diag) {
    if (diag->code == E_CORRUPT && !lane->request->failed)
        lane->site->request->piece_is_damaged = true;
    return false;
}

// Leaves the lane with no chunk once there are no more pieces.
static bool take_chunk(Lane *lane, atomic_size_t *next_piece, Diag *diag) {
    const PieceSite *site = lane->site;
    while (runtime_check(site->request->engine->runtime, diag)) {
        if (!lane->request) {
            size_t number = atomic_fetch_add(next_piece, 1);
            if (number >= site->pieces.count) return true;
            TRY(write_piece(lane, site->pieces.items[number], diag));
            TRY(request_stream(lane->request, &lane->result, diag) || note_failure(lane, diag));
        }
        TRY(request_next(lane->request, lane->result, &lane->chunk, diag) ||
            note_failure(lane, diag));
        if (lane->chunk) return true;
        close_piece(lane);
    }
    return false;
}

static void bind_pieces(duckdb_bind_info info) {
    Request *r = ((Engine *)duckdb_bind_get_extra_info(info))->running;
    duckdb_value place = duckdb_bind_get_parameter(info, 0);
    PieceSite *site = r->pieces.items[duckdb_get_int32(place)];
    duckdb_destroy_value(&place);
    Field filler = {.type = TYPE(INT32)};  // DuckDB wants a column.
    bind_fields(info, site->scan.fields.count ? site->scan.fields : (Fields){&filler, 1, 1});
    duckdb_bind_set_cardinality(info, site->rows, false);
    duckdb_bind_set_bind_data(info, site, NULL);
}

static void close_arena(void *arena) { arena_close(*(Arena **)arena); }

// Unlike a source, it may be read again, as in a recursion.
typedef struct {
    Arena *arena;  // First, for `close_arena`.
    atomic_size_t next_piece;
} Pass;

static void start_pass(duckdb_init_info info) {
    const PieceSite *site = duckdb_init_get_bind_data(info);
    Arena *arena = arena_open(NULL);
    duckdb_init_set_init_data(info, CLONE(arena, (Pass){.arena = arena}), close_arena);
    duckdb_init_set_max_threads(info, site->most_lanes);
}

static void open_lane(duckdb_init_info info) {
    PieceSite *site = duckdb_init_get_bind_data(info);
    pthread_mutex_lock(&site->lock);
    Lane *lane = CLONE(site->lanes, (Lane){.site = site});
    for (size_t i = 0; site->scan.fields.count && i < duckdb_init_get_column_count(info); i++)
        APPEND(site->lanes, &lane->wanted,
               site->scan.fields.items[duckdb_init_get_column_index(info, i)]);
    arena_defer(site->lanes, close_piece, lane);
    pthread_mutex_unlock(&site->lock);
    duckdb_init_set_init_data(info, lane, NULL);
}

static void read_pieces(duckdb_function_info info, duckdb_data_chunk output) {
    Pass *pass = duckdb_function_get_init_data(info);
    Lane *lane = duckdb_function_get_local_init_data(info);
    Diag diag = {0};
    if (!take_chunk(lane, &pass->next_piece, &diag)) {
        duckdb_function_set_error(info,
                                  request_fail(lane->site->request, &diag, lane->site->scan.pos));
        return;
    }
    for (size_t i = 0; lane->chunk && i < duckdb_data_chunk_get_column_count(output); i++)
        duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                       duckdb_data_chunk_get_vector(lane->chunk, i));
    duckdb_data_chunk_set_size(output, lane->chunk ? duckdb_data_chunk_get_size(lane->chunk) : 0);
}

void register_pieces_function(Engine *engine) {
    register_table_function(engine, "pieces",
                            (TableCallbacks){bind_pieces, start_pass, open_lane, read_pieces});
}
