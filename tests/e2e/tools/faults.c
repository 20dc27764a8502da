/* Loaded into quipud with LD_PRELOAD, to play a bad disk and a bad clock. A test switches a fault
 * on by making a file in the folder that FAULTS_FOLDER names:
 *
 *   hold-sync       syncs of the journal wait while it exists, and make the file `held`
 *   fail-sync       syncs of the journal fail
 *   hold-key-sync   these two do the same to syncs of the key file
 *   fail-key-sync
 *   hold-wal-sync   and these to syncs of RocksDB's write-ahead log
 *   fail-wal-sync
 *   fail-table-sync syncs of RocksDB's tables fail
 *   hold-apply      these two do the same to writes to RocksDB
 *   fail-apply
 *   hold-copy-sync  and these to syncs of the files that a backup copies
 *   fail-copy-sync
 *   hold-mirror-sync and these to syncs of the key file in a folder named "backups"
 *   fail-mirror-sync
 *   hold-offer      offers to take a call wait
 *   disk-size       the disk of that folder has as many bytes as this file says, less those in the
 *                   folder above it
 *   clock-back      the time of day is an hour earlier
 *
 * With FAULTS_DIE_AT=N, the process is killed just before its Nth pwrite, sync, rename or unlink.
 * It always aborts if gRPC is shut down during an offer, which gRPC could then lose.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <grpc/grpc.h>
#include <limits.h>
#include <rocksdb/c.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int folder = -1;
static atomic_long steps_left;
static atomic_int offers_under_way;

__attribute__((constructor)) static void read_settings(void)
{
    const char *path = getenv("FAULTS_FOLDER");
    if (path != NULL)
        folder = open(path, O_DIRECTORY);
    const char *step = getenv("FAULTS_DIE_AT");
    if (step != NULL)
        steps_left = strtol(step, NULL, 10);
}

static void take_step(void)
{
    if (--steps_left == 0)
        raise(SIGKILL);
}

static bool is_on(const char *fault)
{
    return faccessat(folder, fault, F_OK, 0) == 0;
}

static bool is_named(int file, const char *pattern)
{
    char link[32];
    char path[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fnmatch(pattern, path, 0) == 0;
}

static void wait_while(const char *hold)
{
    if (is_on(hold))
        close(openat(folder, "held", O_CREAT, 0600));
    while (is_on(hold))
        usleep(5000);
}

static bool holds_then_fails(const char *hold, const char *fail)
{
    wait_while(hold);
    return is_on(fail);
}

static int sync_badly(long call, int file)
{
    take_step();
    if ((is_named(file, "*/journal/*") && holds_then_fails("hold-sync", "fail-sync")) ||
        (is_named(file, "*/keys") && holds_then_fails("hold-key-sync", "fail-key-sync")) ||
        (is_named(file, "*/db/*.log") && holds_then_fails("hold-wal-sync", "fail-wal-sync")) ||
        (is_named(file, "*/files/draft") && holds_then_fails("hold-copy-sync", "fail-copy-sync")) ||
        (is_named(file, "*/backups/keys") &&
         holds_then_fails("hold-mirror-sync", "fail-mirror-sync")) ||
        (is_named(file, "*.sst") && is_on("fail-table-sync"))) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(call, file);
}

void rocksdb_write(rocksdb_t *db, const rocksdb_writeoptions_t *options,
                   rocksdb_writebatch_t *batch, char **errptr)
{
    __typeof__(rocksdb_write) *real = dlsym(RTLD_NEXT, "rocksdb_write");
    if (holds_then_fails("hold-apply", "fail-apply"))
        *errptr = strdup("IO error: played by the test");
    else
        real(db, options, batch, errptr);
}

grpc_call_error grpc_server_request_call(grpc_server *server, grpc_call **call,
                                         grpc_call_details *details,
                                         grpc_metadata_array *request_metadata,
                                         grpc_completion_queue *cq_bound_to_call,
                                         grpc_completion_queue *cq_for_notification, void *tag_new)
{
    __typeof__(grpc_server_request_call) *real = dlsym(RTLD_NEXT, "grpc_server_request_call");
    offers_under_way++;
    wait_while("hold-offer");
    grpc_call_error outcome = real(server, call, details, request_metadata, cq_bound_to_call,
                                   cq_for_notification, tag_new);
    offers_under_way--;
    return outcome;
}

void grpc_server_shutdown_and_notify(grpc_server *server, grpc_completion_queue *cq, void *tag)
{
    __typeof__(grpc_server_shutdown_and_notify) *real =
        dlsym(RTLD_NEXT, "grpc_server_shutdown_and_notify");
    if (offers_under_way > 0)
        abort();
    real(server, cq, tag);
}

static unsigned long used_bytes(void)
{
    char above[PATH_MAX];
    snprintf(above, sizeof above, "/proc/self/fd/%d/..", folder);
    unsigned long bytes = 0;
    FTS *walk = fts_open((char *[]){above, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *file; (file = fts_read(walk)) != NULL;)
        if (file->fts_info == FTS_F)
            bytes += (unsigned long)file->fts_statp->st_size;
    fts_close(walk);
    return bytes;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int fdatasync(int file)
{
    return sync_badly(SYS_fdatasync, file);
}

int fsync(int file)
{
    return sync_badly(SYS_fsync, file);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    take_step();
    return syscall(SYS_pwrite64, file, bytes, size, offset);
}

int rename(const char *from, const char *to)
{
    take_step();
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char *path)
{
    take_step();
    return unlinkat(AT_FDCWD, path, 0);
}

int statvfs(const char *path, struct statvfs *about)
{
    __typeof__(statvfs) *real = dlsym(RTLD_NEXT, "statvfs");
    int result = real(path, about);
    char text[32] = {0};
    struct stat ours;
    struct stat asked;
    int file = openat(folder, "disk-size", O_RDONLY);
    if (file >= 0 && read(file, text, sizeof text - 1) > 0 && fstat(file, &ours) == 0 &&
        stat(path, &asked) == 0 && asked.st_dev == ours.st_dev) {
        unsigned long size = strtoul(text, NULL, 10);
        unsigned long used = used_bytes();
        about->f_bavail = used < size ? (size - used) / about->f_frsize : 0;
    }
    if (file >= 0)
        close(file);
    return result;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && is_on("clock-back"))
        now->tv_sec -= 3600;
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
