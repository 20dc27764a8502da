/* Loaded into quipud with LD_PRELOAD, to play a bad disk and a bad clock. A test switches a fault
 * on by making a file in the folder that FAULTS_FOLDER names:
 *
 *   hold-sync    syncs of the write-ahead log wait while it exists, and make the file `held`
 *   fail-sync    syncs of the write-ahead log fail
 *   clock-back   the time of day is an hour earlier
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int folder = -1;

__attribute__((constructor)) static void open_folder(void)
{
    const char *path = getenv("FAULTS_FOLDER");
    if (path != NULL)
        folder = open(path, O_DIRECTORY);
}

static bool is_on(const char *fault)
{
    return faccessat(folder, fault, F_OK, 0) == 0;
}

static bool is_write_ahead_log(int file)
{
    char link[32];
    char path[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fnmatch("*/db/*.log", path, 0) == 0;
}

static int sync_badly(long call, int file)
{
    if (is_write_ahead_log(file)) {
        if (is_on("hold-sync"))
            close(openat(folder, "held", O_CREAT, 0600));
        while (is_on("hold-sync"))
            usleep(5000);
        if (is_on("fail-sync")) {
            errno = EIO;
            return -1;
        }
    }
    return (int)syscall(call, file);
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

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && is_on("clock-back"))
        now->tv_sec -= 3600;
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
