#include "store/read/checkpoint.h"

#include <stdio.h>

#include "base/json.h"

void checkpoint_format(uint64_t position, const struct head *holder,
                       char text[CHECKPOINT_TEXT_BYTES])
{
    int size = snprintf(text, CHECKPOINT_TEXT_BYTES, "%" PRIu64 "-", position);
    hash_hex(text + size, span_of(holder->hash, CHECKPOINT_HASH_BYTES));
}

enum status checkpoint_at(struct log *log, uint64_t position, const struct head *head,
                          char text[CHECKPOINT_TEXT_BYTES], struct error *error)
{
    struct head holder = *head;
    if (position != head->position)
        TRY(log_head_at(log, position, &holder, error));
    checkpoint_format(position, &holder, text);
    return STATUS_OK;
}

bool checkpoint_parse(const char *text, uint64_t *position)
{
    size_t digits = strcspn(text, "-");
    if (digits == 0 || text[digits] != '-' || !json_uint64(span_of(text, digits), position))
        return false;
    const char *hash = text + digits + 1;
    size_t hex_digits = strspn(hash, "0123456789abcdef");
    return hex_digits == CHECKPOINT_HASH_BYTES * 2UL && hash[hex_digits] == '\0';
}

enum status checkpoint_resolve(struct log *log, const char *text, const struct head *head,
                               uint64_t *position, struct error *error)
{
    if (!checkpoint_parse(text, position))
        return error_set(error, STATUS_INVALID, "is not a checkpoint");
    char ours[CHECKPOINT_TEXT_BYTES] = "";
    if (*position <= head->position)
        TRY(checkpoint_at(log, *position, head, ours, error));
    if (strcmp(ours, text) == 0)
        return STATUS_OK;
    return error_set(error, STATUS_HISTORY_CHANGED,
                     "the history has changed: the checkpoint is from another store, or from "
                     "events that a restore cut off");
}
