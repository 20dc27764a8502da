/* Loaded into quipud with LD_PRELOAD. It writes down every change to the files under a folder, so
 * that rig/disk.py can work out what a power cut at any moment might have left.
 *
 *   RECORDER_FOLDER   that folder
 *   RECORDER_TRACE    the file to add the changes to
 *   RECORDER_FAULT    what happens at change number RECORDER_STEP: it fails ("error"), the disk
 *                     fills up and stays full ("full"), or the process is killed ("kill")
 *   RECORDER_DROP     every send with a multiple of this number breaks its connection instead
 *
 * A sync only takes a moment and is written down: what is durable is for the trace to say.
 *
 *   | time | kind | number | path's size | data's size | path | data |      numbers have 8 bytes
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* In the order of `Kind` in rig/disk.py. */
enum kind {
    WRITE,    /* the number is the offset */
    TRUNCATE, /* the number is the size */
    ALLOCATE, /* the number is the least size */
    CREATE,
    MAKE_FOLDER,
    LINK, /* the data is the new path */
    RENAME,
    REMOVE,
    SYNC, /* the number is the time when it began */
    FAILED_SYNC,
    FAULT,
};

enum {
    SECTOR_BYTES = 512,
    SYNC_US = 300
};

struct change {
    enum kind kind;
    const char *path;
    uint64_t number;
    const void *data;
    size_t size;
};

static const char *folder = "";
static const char *fault = "";
static long fault_step;
static long drop_every;
static int trace = -1;

/* Held from before a change until it is in the trace, so that the trace has the true order. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long step;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value != NULL ? value : "";
}

__attribute__((constructor)) static void read_settings(void)
{
    folder = setting("RECORDER_FOLDER");
    fault = setting("RECORDER_FAULT");
    fault_step = strtol(setting("RECORDER_STEP"), NULL, 10);
    drop_every = strtol(setting("RECORDER_DROP"), NULL, 10);
    trace = openat(AT_FDCWD, setting("RECORDER_TRACE"), O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool is_watched(const char *path)
{
    size_t size = strlen(folder);
    return size > 0 && strncmp(path, folder, size) == 0 && (path[size] == '/' || path[size] == 0);
}

static const char *path_of(int file, char path[PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size > 0 ? size : 0] = '\0';
    return path;
}

static void note(struct change change)
{
    const char *path = change.path + strlen(folder);
    uint64_t head[] = {now_ns(), change.kind, change.number, strlen(path), change.size};
    struct iovec parts[] = {
        {head, sizeof head}, {(void *)path, strlen(path)}, {(void *)change.data, change.size}};
    if (trace >= 0 && writev(trace, parts, 3) != (ssize_t)(sizeof head + head[3] + head[4]))
        abort();
}

static bool is_full(void)
{
    return strcmp(fault, "full") == 0 && step >= fault_step;
}

/* False, with `errno` set, if the change is to fail. Either way `end` must follow. */
static bool begin(const struct change *change)
{
    if (!is_watched(change->path))
        return true;
    pthread_mutex_lock(&lock);
    bool is_due = ++step == fault_step;
    if (is_due)
        note((struct change){.kind = FAULT, .path = change->path, .number = change->kind});
    if (is_due && strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    bool fails = is_full() ? is_due || change->kind <= LINK : is_due;
    if (fails)
        errno = is_full() ? ENOSPC : EIO;
    return !fails;
}

static long end(const struct change *change, long result)
{
    if (!is_watched(change->path))
        return result;
    int cause = errno;
    if (result >= 0 || change->kind == FAILED_SYNC)
        note(*change);
    pthread_mutex_unlock(&lock);
    errno = cause;
    return result;
}

/* Makes the system call, unless it is to fail. */
#define CHANGE(change, ...) (int)end(&(change), begin(&(change)) ? syscall(__VA_ARGS__) : -1)

/* A negative offset stands for the file's own. The write that fills the disk is a short one. */
static ssize_t write_at(int file, const void *bytes, size_t size, off_t offset)
{
    char path[PATH_MAX];
    struct change change = {.kind = WRITE, .path = path_of(file, path), .data = bytes};
    if (!begin(&change)) {
        size = is_full() && step == fault_step ? size / 2 / SECTOR_BYTES * SECTOR_BYTES : 0;
        if (size == 0)
            return end(&change, -1);
    }
    long written = syscall(offset < 0 ? SYS_write : SYS_pwrite64, file, bytes, size, offset);
    if (written >= 0 && is_watched(path)) {
        change.size = (size_t)written;
        change.number = (uint64_t)(offset < 0 ? lseek(file, 0, SEEK_CUR) - written : offset);
    }
    return end(&change, written);
}

static int play_sync(int file)
{
    char path[PATH_MAX];
    uint64_t began = now_ns();
    usleep(SYNC_US);
    struct change change = {.kind = SYNC, .path = path_of(file, path), .number = began};
    if (!begin(&change))
        change.kind = FAILED_SYNC;
    return (int)end(&change, change.kind == SYNC ? 0 : -1);
}

static struct change between(enum kind kind, const char *from, const char *to)
{
    const char *target = is_watched(to) ? to + strlen(folder) : to;
    return (struct change){.kind = kind, .path = from, .data = target, .size = strlen(target)};
}

static int remove_entry(const char *path, int flags)
{
    struct change change = {.kind = REMOVE, .path = path};
    return CHANGE(change, SYS_unlinkat, AT_FDCWD, path, flags);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool creates = (flags & O_CREAT) != 0 && access(path, F_OK) != 0;
    struct change change = {.kind = creates ? CREATE : TRUNCATE,
                            .path = creates || (flags & O_TRUNC) != 0 ? path : ""};
    return CHANGE(change, SYS_openat, AT_FDCWD, path, flags, mode);
}

ssize_t write(int file, const void *bytes, size_t size)
{
    return write_at(file, bytes, size, -1);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    return write_at(file, bytes, size, offset);
}

ssize_t sendfile(int to, int from, off_t *offset, size_t size)
{
    char bytes[64 * 1024];
    if (offset != NULL)
        abort();
    ssize_t got = read(from, bytes, size < sizeof bytes ? size : sizeof bytes);
    ssize_t written = got > 0 ? write(to, bytes, (size_t)got) : got;
    if (written >= 0)
        lseek(from, written - got, SEEK_CUR);
    return written;
}

int ftruncate(int file, off_t size)
{
    char path[PATH_MAX];
    struct change change = {.kind = TRUNCATE, .path = path_of(file, path), .number = size};
    return CHANGE(change, SYS_ftruncate, file, size);
}

int posix_fallocate(int file, off_t offset, off_t size)
{
    char path[PATH_MAX];
    struct change change = {.kind = ALLOCATE, .path = path_of(file, path), .number = offset + size};
    return CHANGE(change, SYS_fallocate, file, 0, offset, size) == 0 ? 0 : errno;
}

int fsync(int file)
{
    return play_sync(file);
}

int fdatasync(int file)
{
    return play_sync(file);
}

int mkdir(const char *path, mode_t mode)
{
    struct change change = {.kind = MAKE_FOLDER, .path = path};
    return CHANGE(change, SYS_mkdirat, AT_FDCWD, path, mode);
}

int link(const char *from, const char *to)
{
    struct change change = between(LINK, from, to);
    return CHANGE(change, SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int rename(const char *from, const char *to)
{
    struct change change = between(RENAME, from, to);
    return CHANGE(change, SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int unlink(const char *path)
{
    return remove_entry(path, 0);
}

int rmdir(const char *path)
{
    return remove_entry(path, AT_REMOVEDIR);
}

int remove(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0 && S_ISDIR(about.st_mode) ? rmdir(path) : unlink(path);
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags)
{
    static atomic_long sends;
    if (drop_every > 0 && ++sends % drop_every == 0)
        shutdown(socket, SHUT_RDWR);
    return syscall(SYS_sendmsg, socket, message, flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
