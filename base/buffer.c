#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    SMALLEST_CAPACITY = 256
};

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t capacity = buffer->capacity > 0 ? 2 * buffer->capacity : SMALLEST_CAPACITY;
    if (capacity < buffer->size + extra)
        capacity = buffer->size + extra;
    buffer->data = memory_resize(buffer->data, capacity);
    buffer->capacity = capacity;
}

void buffer_limit_room(struct buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->size <= extra)
        return;
    buffer->capacity = buffer->size + extra;
    buffer->data = memory_resize(buffer->data, buffer->capacity);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_clear(struct buffer *buffer)
{
    enum {
        KEPT_BYTES = 4 * 1024 * 1024
    };
    buffer->size = 0;
    if (buffer->capacity > KEPT_BYTES)
        buffer_free(buffer);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    va_start(arguments, format);
    vsnprintf((char *)buffer_reserve(buffer, size + 1), size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return (char *)buffer->data;
}
