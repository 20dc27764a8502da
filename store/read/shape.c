#include "store/read/shape.h"

#include <stdlib.h>

#include "quipu/v1/event_store.pb-c.h"

static int compare_types(const void *left, const void *right)
{
    return span_compare(((const struct version_cap *)left)->type,
                        ((const struct version_cap *)right)->type);
}

enum status shape_set_caps(struct shape *shape, const void *max_versions, size_t count,
                           struct arena *arena, struct error *error)
{
    /* Every map from strings to versions has this layout. */
    Quipu__V1__ReadRequest__MaxVersionsEntry *const *entries = max_versions;
    struct version_cap *caps = arena_new(arena, count, sizeof *caps);
    for (size_t i = 0; i < count; i++) {
        caps[i] = (struct version_cap){span_text(entries[i]->key), entries[i]->value};
        if (text_check_name(caps[i].type, error) != STATUS_OK)
            return error_within(error, "max_versions[%zu].key", i);
        if (caps[i].version == 0)
            return error_invalid(error, "max_versions", "has 0 for \"%s\"; versions start at 1",
                                 entries[i]->key);
    }
    qsort(caps, count, sizeof *caps, compare_types);
    shape->caps = caps;
    shape->cap_count = count;
    return STATUS_OK;
}

uint64_t shape_version(const struct shape *shape, struct span type, uint64_t latest)
{
    struct version_cap wanted = {.type = type};
    const struct version_cap *cap =
        shape->cap_count > 0
            ? bsearch(&wanted, shape->caps, shape->cap_count, sizeof wanted, compare_types)
            : NULL;
    return cap != NULL && cap->version < latest ? cap->version : latest;
}
