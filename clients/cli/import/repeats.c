#include "clients/cli/import/repeats.h"

#include "base/instant.h"

static bool same_time(const Google__Protobuf__Timestamp *left,
                      const Google__Protobuf__Timestamp *right)
{
    if (left == NULL || right == NULL)
        return left == right;
    return left->seconds == right->seconds && left->nanos == right->nanos;
}

static bool same_tags(const Quipu__V1__NewEvent *sent, const Quipu__V1__Event *stored)
{
    bool same = sent->n_tags == stored->n_tags;
    for (size_t i = 0; same && i < sent->n_tags; i++)
        same = strcmp(sent->tags[i], stored->tags[i]) == 0;
    return same;
}

/* A map has no order, but the search starts where an entry is if that was kept. */
static bool has_entry(const Quipu__V1__Event *stored, size_t start,
                      const Quipu__V1__NewEvent__MetadataEntry *sent)
{
    for (size_t i = 0; i < stored->n_metadata; i++) {
        const Quipu__V1__Event__MetadataEntry *entry =
            stored->metadata[(start + i) % stored->n_metadata];
        if (strcmp(entry->key, sent->key) == 0 && strcmp(entry->value, sent->value) == 0)
            return true;
    }
    return false;
}

static bool is_erased(const Quipu__V1__Event *stored, const char *key)
{
    for (size_t i = 0; i < stored->n_erased; i++)
        for (size_t j = 0; j < stored->erased[i]->n_metadata_keys; j++)
            if (strcmp(stored->erased[i]->metadata_keys[j], key) == 0)
                return true;
    return false;
}

static bool same_metadata(const Quipu__V1__NewEvent *sent, const Quipu__V1__Event *stored)
{
    bool same = sent->n_metadata == stored->n_metadata;
    for (size_t i = 0; same && i < sent->n_metadata; i++)
        same = is_erased(stored, sent->metadata[i]->key) || has_entry(stored, i, sent->metadata[i]);
    return same;
}

static bool same_if_given(const char *sent, const char *stored)
{
    return sent[0] == '\0' || strcmp(sent, stored) == 0;
}

/* A recorded time may have been raised, but never lowered. */
static bool same_event(const struct one_event *append, const Quipu__V1__Event *stored)
{
    const Quipu__V1__NewEvent *sent = &append->event;
    bool has_version =
        append->stream.expectation_case == QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION;
    return (!has_version || append->stream.expected_version + 1 == stored->version) &&
           (sent->schema_version > 0 ? sent->schema_version : 1) == stored->schema_version &&
           (sent->recorded_at == NULL || stored->recorded_at == NULL ||
            !instant_before(instant_of(stored->recorded_at), instant_of(sent->recorded_at))) &&
           same_if_given(sent->id, stored->id) &&
           same_if_given(sent->content_type, stored->content_type) &&
           same_time(sent->occurred_at, stored->occurred_at) && same_tags(sent, stored) &&
           same_metadata(sent, stored);
}

/* Lines are stored in their order, so one read passes all their events in turn. */
enum status repeats_confirm(struct quipu *client, const struct repeat *repeats, size_t count,
                            size_t *confirmed, struct error *error)
{
    *confirmed = 0;
    if (count == 0)
        return STATUS_OK;
    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    request.raw = true;
    request.after_position = repeats[0].position - 1;
    request.has_to_position_case = QUIPU__V1__READ_REQUEST__HAS_TO_POSITION_TO_POSITION;
    request.to_position = repeats[count - 1].position;

    struct quipu_call *call = quipu_read(client, &request);
    for (const Quipu__V1__ReadResponse *batch; (batch = quipu_read_next(call)) != NULL;) {
        for (size_t i = 0; i < batch->n_events && *confirmed < count; i++) {
            const struct repeat *next = &repeats[*confirmed];
            *confirmed += batch->events[i]->position == next->position &&
                          same_event(next->line->append, batch->events[i]);
        }
    }
    enum status status = quipu_stream_finish(call, error);
    if (*confirmed == count)
        return STATUS_OK;
    TRY(status);
    return error_set(error, STATUS_KEY_REUSED, "its key was used for another event");
}
