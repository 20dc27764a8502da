/* How functions fail: they return a status, and describe it in the caller's `struct error`.
 * Bugs abort; whatever a client or a disk can cause is returned. */
#pragma once

#include <stdint.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Each but the first is a `Reason` of the API, where it is explained. */
enum status {
    STATUS_OK,
    STATUS_INVALID,
    STATUS_VERSION_CONFLICT,
    STATUS_CONDITION_FAILED,
    STATUS_KEY_REUSED,
    STATUS_SKIPPED,
    STATUS_HISTORY_CHANGED,
    STATUS_BEYOND_HEAD,
    STATUS_OVERLOADED,
    STATUS_UNAVAILABLE,
    STATUS_OUTCOME_UNKNOWN,
    STATUS_DAMAGED,
    STATUS_SYSTEM,
    STATUS_NOT_FOUND,
    STATUS_UNKNOWN_METHOD,
    STATUS_SUBJECT_ERASED,
    STATUS_POLICY_UNMET,
    STATUS_REPLACE_NEEDED,
    STATUS_STORED_IN_CLEAR,
    STATUS_UPCAST_FAILED,
    STATUS_GROUP_DIFFERS,
    STATUS_GROUP_RESET,
    STATUS_SNAPSHOT_STALE,
    STATUS_UNAUTHENTICATED,
    STATUS_FORBIDDEN,
    STATUS_DISK_FULL,
};

/* Plain data with no pointers, so it can be copied. Texts that do not fit are cut between
 * characters. A message never quotes a payload. */
struct error {
    enum status status;
    char message[768];
    char field[128];
    char stream[256];
    uint64_t expected_version;
    uint64_t actual_version;
    uint64_t position;
    uint64_t count;
};

/* Each of these replaces what `error` held. */
PRINTF_LIKE(3)
void error_describe(struct error *error, enum status status, const char *format, ...);

/* An expression with the value `status`, for `return error_set(...)`. A macro, so that analysers
 * see that value. */
#define error_set(error, status, ...) (error_describe(error, status, __VA_ARGS__), (status))

/* STATUS_INVALID, blamed on `field`. */
#define error_invalid(error, field, ...)                                                           \
    (error_describe(error, STATUS_INVALID, __VA_ARGS__), error_within(error, "%s", field),         \
     STATUS_INVALID)

/* STATUS_SYSTEM, with the text of `errno` after the message. */
#define error_system(error, ...) (error_describe_errno(error, __VA_ARGS__), STATUS_SYSTEM)
PRINTF_LIKE(2) void error_describe_errno(struct error *error, const char *format, ...);

/* Puts a step in front of the field, as the error travels outwards: "data" within "events[2]"
 * becomes "events[2].data". Returns the error's status. */
PRINTF_LIKE(2) enum status error_within(struct error *error, const char *format, ...);

/* Returns from the calling function unless the status is STATUS_OK. Only for functions that have
 * nothing to release. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        enum status tried = (expression);                                                          \
        if (tried != STATUS_OK)                                                                    \
            return tried;                                                                          \
    } while (0)
