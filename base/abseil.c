#include "base/abseil.h"

#include <stddef.h>

/* absl::SetMutexDeadlockDetectionMode, by its name in Debian 12. It is null with any other build.
 */
extern void set_deadlock_detection(int mode) __asm__(
    "_ZN4absl7debian329SetMutexDeadlockDetectionModeENS0_15OnDeadlockCycleE") __attribute__((weak));

enum {
    IGNORE_DEADLOCKS = 0
};

void abseil_stop_debugging(void)
{
    if (set_deadlock_detection != NULL)
        set_deadlock_detection(IGNORE_DEADLOCKS);
}
