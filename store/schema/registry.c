#include "store/schema/registry.h"

#include "store/log/scan.h"
#include "store/parts.h"

static enum status replay(struct store *store, const struct entry *entry, struct error *error)
{
    struct schema *added = NULL;
    struct schema_change change = {0};
    enum status status = schema_read(entry->data, &added, error);
    if (status == STATUS_OK)
        status = schema_merge(store->schema, added, true, &change, error);
    if (status == STATUS_OK)
        store_set_schema(store, schema_retain(change.merged), entry->version);
    else
        status = error_set(error, STATUS_DAMAGED,
                           "the schema at position %" PRIu64 " cannot be loaded: %s: %s",
                           entry->position, error->field, error->message);
    if (change.replaces_upcaster)
        store->upcaster_replaced_at = entry->position;
    schema_change_release(&change);
    schema_release(added);
    return status;
}

enum status schema_load(struct store *store, struct error *error)
{
    TRY(schema_read(span_text("{}"), &store->schema, error));
    struct query_term stream =
        query_term(TERM_STREAM, span_text(SCHEMA_STREAM), log_term_key(store->log));
    struct query query = {&(struct query_item){&stream, 1, 0}, 1};
    struct scan scan = {
        .log = store->log, .query = &query, .window.to = log_head(store->log).position};
    enum status status;
    for (const struct entry *entry; !(status = scan_find(&scan, &entry, error)) && entry != NULL;)
        if ((status = replay(store, entry, error)) != STATUS_OK)
            break;
    scan_rest(&scan);
    return status;
}

enum status schema_check_reader(const struct caller *caller, struct error *error)
{
    if (caller_may(caller, RIGHT_READ, span_text(SCHEMA_STREAM)))
        return STATUS_OK;
    return error_set(error, STATUS_FORBIDDEN, "the token \"%s\" may not read the category \"%s\"",
                     caller->name, SCHEMA_STREAM);
}

void schema_list(struct store *store, struct arena *arena, Quipu__V1__ListResponse *response)
{
    struct schema *schema = store_schema(store, &response->revision);
    response->document = rules_text(schema_rules(schema), arena);
    schema_release(schema);
}
