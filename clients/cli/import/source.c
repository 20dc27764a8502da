#include "clients/cli/import/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/instant.h"

enum {
    READ_BYTES = 256 * 1024,
    /* Room for the largest event with every byte written as a \u escape. */
    LINE_MAX_BYTES = 16 * 1024 * 1024
};

enum status source_open(struct source *source, const char *path, struct error *error)
{
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (descriptor < 0)
        return error_system(error, "cannot open %s", path);
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || S_ISDIR(facts.st_mode)) {
        close(descriptor);
        return error_set(error, STATUS_INVALID, "%s is not a file or a pipe", path);
    }
    bool is_regular = S_ISREG(facts.st_mode);
    *source = (struct source){.descriptor = descriptor,
                              .is_regular = is_regular,
                              .size = is_regular ? (uint64_t)facts.st_size : 0};
    buffer_grow(&source->bytes, READ_BYTES);
    return STATUS_OK;
}

void source_close(struct source *source)
{
    close(source->descriptor);
    buffer_free(&source->bytes);
}

static bool is_ready_by(const struct source *source, int64_t deadline_ms)
{
    int timeout_ms = -1;
    if (deadline_ms != NO_DEADLINE) {
        int64_t left_ms = deadline_ms - monotonic_ms();
        timeout_ms = left_ms > 0 ? (int)left_ms : 0;
    }
    return poll(&(struct pollfd){.fd = source->descriptor, .events = POLLIN}, 1, timeout_ms) > 0;
}

static enum status read_more(struct source *source, struct error *error)
{
    struct buffer *bytes = &source->bytes;
    bytes->size -= source->start;
    if (source->start > 0)
        memmove(bytes->data, bytes->data + source->start, bytes->size);
    source->start = 0;
    if (bytes->size > LINE_MAX_BYTES)
        return error_set(error, STATUS_INVALID, "it is longer than 16 MiB; a line holds one event");

    ssize_t size = read(source->descriptor, buffer_reserve(bytes, READ_BYTES), READ_BYTES);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN ? STATUS_OK
                                                 : error_system(error, "cannot read it");
    bytes->size += (size_t)size;
    source->is_drained = size == 0;
    return STATUS_OK;
}

enum source_result source_next(struct source *source, int64_t deadline_ms, struct span *line,
                               struct error *error)
{
    for (;;) {
        struct span rest = span_from(buffer_span(&source->bytes), source->start);
        const uint8_t *end =
            memchr(rest.data + source->searched, '\n', rest.size - source->searched);
        if (end != NULL || (source->is_drained && rest.size > 0)) {
            *line = end != NULL ? span_between(rest.data, end) : rest;
            size_t taken = line->size + (end != NULL);
            source->start += taken;
            source->offset += taken;
            source->searched = 0;
            source->line++;
            return SOURCE_LINE;
        }
        source->searched = rest.size;
        if (source->is_drained)
            return SOURCE_END;
        if (!is_ready_by(source, deadline_ms))
            return SOURCE_SLOW;
        if (read_more(source, error) != STATUS_OK) {
            source->line++;
            return SOURCE_FAILED;
        }
    }
}
