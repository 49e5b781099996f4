// Writes the demo's CSV files into a folder: a water utility's register of meters on three
// mornings, and a year of readings. The same files come out every time.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { DAYS = 3, FIRST_METERS = 1500000, NEW_METERS_PER_DAY = 20000, READINGS = 3000000 };

// Each fact about a meter or a reading has its own stream of random numbers.
typedef enum { DISTRICT, STREET, HOUSE, MODEL, TARIFF, RETIRED, MOVED, METER, DATE, LITRES } Stream;

static const char *const districts[] = {"Aldersike", "Birkrigg", "Cold Fell", "Dunmere",
                                        "Eskholme",  "Foulsyke", "Grisedale", "Høgtind"};
static const char *const streets[] = {"Beck Lane",    "Weir Road",  "Mill Race",  "Heron Walk",
                                      "Spring Close", "Ferry Hill", "Sluice Way", "Otter Row"};
static const char *const models[] = {"AquaPulse 2", "AquaPulse 3", "FlowRight", "Sonic 15"};
static const char *const tariffs[] = {"home", "home", "home", "garden", "farm", "business"};

// A number below `limit` that depends only on the arguments, by SplitMix64's finalizer.
static unsigned draw(Stream stream, unsigned item, unsigned limit) {
    uint64_t bits = ((uint64_t)stream << 32 | item) + 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (unsigned)((bits ^ bits >> 31) % limit);
}

static const char *district_of(unsigned meter) {
    return districts[draw(DISTRICT, meter, COUNT(districts))];
}

// Each day after the first, one meter in 200 is taken out and one in 50 changes its tariff.
static void write_register(FILE *file, unsigned day) {
    fputs("meter_id,district,address,model,tariff\n", file);
    unsigned meters = FIRST_METERS + (day - 1) * NEW_METERS_PER_DAY;
    for (unsigned meter = 1; meter <= meters; meter++) {
        if (draw(RETIRED, meter, 200) < day - 1) continue;
        bool moved = draw(MOVED, meter, 50) < day - 1;
        fprintf(file, "%u,%s,%u %s,%s,%s\n", meter, district_of(meter), 1 + draw(HOUSE, meter, 240),
                streets[draw(STREET, meter, COUNT(streets))],
                models[draw(MODEL, meter, COUNT(models))],
                moved ? "saver" : tariffs[draw(TARIFF, meter, COUNT(tariffs))]);
    }
}

// In no order. One reading in 1,000 is from a meter whose clock has fallen back to 1970.
static void write_readings(FILE *file, unsigned year) {
    static const unsigned most_litres[] = {9, 9, 10, 11, 13, 16, 19, 18, 13, 11, 9, 9};
    fputs("meter_id,district,read_at,litres,charge,month\n", file);
    for (unsigned reading = 0; reading < READINGS; reading++) {
        unsigned meter = 1 + draw(METER, reading, FIRST_METERS);
        unsigned hours = draw(DATE, reading, 12 * 28 * 24);
        unsigned month = 1 + hours / (28 * 24), day = 1 + hours / 24 % 28;
        unsigned shown_year = reading % 1000 ? year : 1970;
        unsigned litres = 500 + draw(LITRES, reading, 1000 * most_litres[month - 1]);
        unsigned cents = 350 + litres / 5;
        fprintf(file, "%u,%s,%u-%02u-%02uT%02u:00:00,%u,%u.%02u,%u-%02u\n", meter,
                district_of(meter), shown_year, month, day, hours % 24, litres, cents / 100,
                cents % 100, shown_year, month);
    }
}

// Fills FOLDER/NAME-NUMBER.csv.
static bool write_file(const char *folder, const char *name, unsigned number,
                       void (*fill)(FILE *, unsigned)) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%u.csv", folder, name, number);
    FILE *file = fopen(path, "w");
    bool ok = file != NULL;
    if (ok) {
        fill(file, number);
        ok = !ferror(file);
        ok = fclose(file) == 0 && ok;
    }
    if (!ok) perror(path);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: demo-data FOLDER\n", stderr);
        return 2;
    }
    for (unsigned day = 1; day <= DAYS; day++) {
        if (!write_file(argv[1], "register", day, write_register)) return 1;
    }
    return write_file(argv[1], "readings", 2025, write_readings) ? 0 : 1;
}
