// The system calls of this machine's file systems.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xxhash.h>

#include "store/backend.h"
#include "store/path.h"

#define UNUSED __attribute__((unused))

static int outcome(long result) { return result < 0 ? errno : 0; }

// One call, where realpath(3) makes one for each step. False also if the system can't tell.
static bool is_real_name(const char *name) {
    if (strstr(name, "/./") || strstr(name, "/..") || strstr(name, "//") ||
        strchr("/.", name[strlen(name) - 1]))
        return false;
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    long descriptor = syscall(SYS_openat2, AT_FDCWD, name, &how, sizeof how);
    return descriptor >= 0 ? !close((int)descriptor) : errno == ENOENT;
}

static int local_real_name(UNUSED Backend *b, const char *name, Arena *arena, Str *out) {
    Str whole = str_from(name), existing = whole;
    if (is_real_name(name)) {
        *out = str_copy(arena, whole);
        return 0;
    }
    char real[PATH_MAX];
    while (!realpath(str_to_c(arena, existing), real)) {
        if ((errno != ENOENT && errno != ENOTDIR) || existing.len <= 1) return errno;
        existing = path_parent(existing);
    }
    Str rest = str_slice(whole, existing.len, whole.len);
    if (str_starts_with(rest, STR("/"))) rest = str_slice(rest, 1, rest.len);
    *out = path_join(arena, str_copy(arena, str_from(real)), rest);
    return 0;
}

// `name` lies in `folder`, or is empty for the descriptor itself. A link is not followed.
static int describe(int folder, const char *name, Entry *out) {
    struct statx status;
    if (statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_NO_AUTOMOUNT,
              STATX_BASIC_STATS | STATX_MNT_ID, &status))
        return errno;
    EntryKind kind = S_ISDIR(status.stx_mode) ? ENTRY_FOLDER : ENTRY_OTHER;
    int64_t modified_ns = status.stx_mtime.tv_sec * 1000000000 + status.stx_mtime.tv_nsec;
    uint64_t device = makedev(status.stx_dev_major, status.stx_dev_minor);
    uint64_t mount = status.stx_mask & STATX_MNT_ID ? status.stx_mnt_id : 0;
    *out = (Entry){
        .kind = S_ISREG(status.stx_mode) ? ENTRY_FILE : kind,
        .size = status.stx_size,
        .modified_ns = modified_ns,
        .version = XXH3_64bits_withSeed(&modified_ns, sizeof modified_ns, status.stx_size),
        .volume = device ^ mount << 32,  // Two mounts of one device are two volumes to rename(2).
        .identity = status.stx_ino ^ device << 44};
    return 0;
}

static int local_stat(UNUSED Backend *b, const char *name, Entry *out) {
    int error = describe(AT_FDCWD, name, out);
    if (!error) out->writable = out->kind == ENTRY_FOLDER && !access(name, W_OK);
    return error;
}

static int local_stat_names(UNUSED Backend *b, const char *folder, Strs names, Arena *arena,
                            Entry *out) {
    int descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return errno;
    for (size_t i = 0; i < names.count; i++)
        describe(descriptor, str_to_c(arena, names.items[i]), &out[i]);
    close(descriptor);
    return 0;
}

static int local_list(UNUSED Backend *b, const char *folder, Arena *arena, FolderEntries *out) {
    DIR *stream = opendir(folder);
    if (!stream) return errno;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(stream))) {
        Str name = str_from(entry->d_name);
        if (str_is(name, ".") || str_is(name, "..")) continue;
        EntryKind kind = entry->d_type == DT_DIR ? ENTRY_FOLDER : ENTRY_OTHER;
        APPEND(arena, out,
               (FolderEntry){str_copy(arena, name),
                             .kind = entry->d_type == DT_REG ? ENTRY_FILE : kind});
    }
    int error = errno;
    closedir(stream);
    return error;
}

// For file systems without O_TMPFILE.
static int open_and_unlink(const char *folder) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/.tarn-XXXXXX", folder);
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor >= 0) unlink(name);
    return descriptor;
}

static int local_open(UNUSED Backend *b, const char *name, OpenMode mode, int *handle,
                      Entry *entry) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    static const int flags[] = {[OPEN_READ] = O_RDONLY | O_NONBLOCK,
                                [OPEN_NEW] = O_WRONLY | O_CREAT | O_EXCL,
                                [OPEN_UNCACHED] = O_WRONLY | O_DIRECT,
                                [OPEN_NAMELESS] = O_RDWR | O_TMPFILE};
    int descriptor = open(name, flags[mode] | O_CLOEXEC, 0666);
    if (descriptor < 0 && mode == OPEN_NAMELESS) descriptor = open_and_unlink(name);
    if (descriptor < 0) return errno;
    int error = entry ? describe(descriptor, "", entry) : 0;
    if (error) {
        close(descriptor);
        return error;
    }
    *handle = descriptor;
    return 0;
}

static int local_read(UNUSED Backend *b, int handle, uint64_t offset, void *out, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(handle, (char *)out + done, size - done, (off_t)(offset + done)));
        if (count <= 0) return count ? errno : ENODATA;
        done += count;
    }
    return 0;
}

static int local_write(UNUSED Backend *b, int handle, uint64_t offset, Str bytes) {
    for (size_t done = 0; done < bytes.len;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(handle, bytes.ptr + done, bytes.len - done, (off_t)(offset + done)));
        if (count < 0) return errno;
        done += count;
    }

    return 0;
}

static int local_sync(UNUSED Backend *b, int handle) {
    int error = outcome(fsync(handle));
    return error == EINVAL ? 0 : error;  // Some file systems have nothing to sync for a folder.
}

static int local_lock(UNUSED Backend *b, int handle, LockMode mode, bool waits) {
    int operation = (mode == LOCK_SHARED ? LOCK_SH : LOCK_EX) | (waits ? 0 : LOCK_NB);
    return outcome(TEMP_FAILURE_RETRY(flock(handle, operation)));
}

static void local_close(UNUSED Backend *b, int handle) { close(handle); }

static int local_make_folder(UNUSED Backend *b, const char *name) {
    return outcome(mkdir(name, 0777));
}

static int move_if_absent(const char *from, const char *to) {
    int error = outcome(renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE));
    if (error != EINVAL && error != ENOSYS) return error;
    // Network file systems lack the flag. A folder never replaces one that holds something.
    struct stat status;
    if (!stat(from, &status) && S_ISDIR(status.st_mode)) return outcome(rename(from, to));
    return link(from, to) ? errno : outcome(unlink(from));
}

static int local_move(UNUSED Backend *b, const char *from, const char *to, MoveMode mode) {
    if (mode == MOVE_IF_ABSENT) return move_if_absent(from, to);
    struct stat replaced;  // A private file stays private.
    if (!stat(to, &replaced)) chmod(from, replaced.st_mode & 0777);
    return outcome(rename(from, to));
}

static int local_link(UNUSED Backend *b, const char *from, const char *to) {
    return utimensat(AT_FDCWD, from, NULL, 0) ? errno : outcome(link(from, to));
}

static int local_remove(UNUSED Backend *b, const char *name) { return outcome(remove(name)); }

Backend *local_backend(void) {
    static Backend backend = {.real_name = local_real_name,
                              .stat = local_stat,
                              .stat_names = local_stat_names,
                              .list = local_list,
                              .open = local_open,
                              .read = local_read,
                              .write = local_write,
                              .sync = local_sync,
                              .lock = local_lock,
                              .close = local_close,
                              .make_folder = local_make_folder,
                              .move = local_move,
                              .link = local_link,
                              .remove = local_remove};
    return &backend;
}
