#include "store/log/answered.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/wire.h"

enum {
    MARK_BYTES = 16
};

enum status answered_open(const char *folder, int *file, uint64_t *position, struct error *error)
{
    enum status status = STATUS_OK;
    char *path = file_path(folder, "answered");
    uint8_t mark[MARK_BYTES] = {0};
    *file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (*file < 0 || pread(*file, mark, sizeof mark, 0) < 0)
        status = error_system(error, "cannot read %s", path);
    *position = big_endian_get(mark) == ~big_endian_get(mark + 8) ? big_endian_get(mark) : 0;
    free(path);
    return status;
}

void answered_note(int file, uint64_t position)
{
    uint8_t mark[MARK_BYTES];
    big_endian_put(mark, position);
    big_endian_put(mark + 8, ~position);
    bool written = file_write_at(file, span_of(mark, sizeof mark), 0);
    (void)written;
}

enum status answered_set(const char *folder, uint64_t position, struct error *error)
{
    int file;
    uint64_t earlier;
    enum status status = answered_open(folder, &file, &earlier, error);
    if (file >= 0) {
        answered_note(file, position);
        close(file);
    }
    return status;
}
