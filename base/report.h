/* The server's log: one JSON object a line on standard error. Never pass it a payload. Any
 * thread. */
#pragma once

#include "base/status.h"

enum report_level {
    REPORT_INFO,
    REPORT_WARNING,
    REPORT_ERROR
};

PRINTF_LIKE(2) void report(enum report_level level, const char *format, ...);
