#include "base/thread.h"

#include <stdlib.h>

#include "base/report.h"

pthread_t thread_start(const char *name, void *(*run)(void *), void *context)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, context) != 0) {
        report(REPORT_ERROR, "cannot start the thread \"%s\"", name);
        abort();
    }
    pthread_setname_np(thread, name);
    return thread;
}
