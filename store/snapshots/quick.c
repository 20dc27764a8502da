#include "store/snapshots/quick.h"

#include "store/parts.h"

static size_t fingerprint(struct store *store, const Quipu__V1__ReadRequest *request)
{
    const struct term_key *key = log_term_key(store->log);
    return term_bucket(term_of(key, TERM_STREAM, span_text(request->stream))) ^
           term_bucket(term_of(key, TERM_SNAPSHOT_KIND, span_text(request->snapshot_kind)));
}

void quick_load_note(struct store *store, const Quipu__V1__ReadRequest *request,
                     uint64_t stream_version, bool was_quick)
{
    size_t load = fingerprint(store, request);
    store->quick_loads[load % COUNT_OF(store->quick_loads)] = was_quick ? load + stream_version : 0;
}

bool quick_load_is_likely(struct store *store, const Quipu__V1__ReadRequest *request,
                          uint64_t stream_version)
{
    size_t load = fingerprint(store, request);
    return store->quick_loads[load % COUNT_OF(store->quick_loads)] == load + stream_version;
}
