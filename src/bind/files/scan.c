#include "bind/files/scan.h"

uint64_t file_scan_bytes(const FileScan *scan) {
    uint64_t bytes = 0;
    EACH (file, scan->files) bytes += in_file_size(*file);
    return bytes;
}
