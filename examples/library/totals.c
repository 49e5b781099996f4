// Loads a CSV file with U-SQL, and reads totals back as Arrow arrays.
//   cc totals.c $(pkg-config --cflags --libs tarn) -o totals
//   ./totals LAKE 10
#include <inttypes.h>
#include <stdio.h>
#include <tarn.h>
#include <tarn_arrow.h>

static const char load[] =
    "DROP TABLE IF EXISTS Readings;"
    "CREATE TABLE Readings (INDEX by_meter CLUSTERED (meter) DISTRIBUTED BY HASH (meter))"
    "AS EXTRACT meter int, litres long FROM \"/readings.csv\" USING Extractors.Csv(skipFirstNRows: "
    "1);";

static const char totals[] =
    "SELECT meter, SUM(litres) FROM Readings GROUP BY meter HAVING SUM(litres) >= @p1 ORDER BY "
    "meter";

static int print_totals(struct ArrowArrayStream *stream) {
    struct ArrowArray batch;
    int failed;
    while (!(failed = stream->get_next(stream, &batch)) && batch.release) {
        const int32_t *meters = batch.children[0]->buffers[1];
        const int64_t *litres = batch.children[1]->buffers[1];
        for (int64_t i = 0; i < batch.length; i++)
            printf("meter %" PRId32 ": %" PRId64 " litres\n", meters[i], litres[i]);
        batch.release(&batch);
    }
    stream->release(stream);
    return failed;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: totals LAKE LEAST_LITRES\n", stderr);
        return 2;
    }
    tarn_connection *lake;
    struct ArrowArrayStream stream;
    const char *parameters[] = {argv[2]};
    int failed = tarn_open(argv[1], NULL, &lake) || tarn_run(lake, TARN_USQL, load) ||
                 tarn_query(lake, totals, 1, parameters, &stream) || print_totals(&stream);
    if (failed) fprintf(stderr, "%s\n", tarn_error(lake));
    tarn_close(lake);
    return failed;
}
