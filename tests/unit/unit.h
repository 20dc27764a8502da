/* cmocka, and what the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/span.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A string literal with any NULs in it. */
#define BYTES(literal) span_of(literal, sizeof(literal) - 1)

static inline void assert_span_equal(struct span actual, struct span expected)
{
    if (!span_equals(actual, expected))
        fail_msg("\"%.*s\" is not \"%.*s\"", SPAN_ARGS(actual), SPAN_ARGS(expected));
}

/* A copy with nothing after it, so that ASan sees a read past its end. Release with free(). */
static inline uint8_t *exact_copy(struct span bytes)
{
    return memcpy(memory_resize(NULL, bytes.size), bytes.data, bytes.size);
}
