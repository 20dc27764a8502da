#include "base/schema/chain.h"

#include <inttypes.h>

enum {
    KEPT_ARENA_BYTES = 1024 * 1024
};

uint64_t chain_latest_version(struct rules rules)
{
    for (size_t i = rules.count; i-- > 0;)
        if (rules.items[i].upcaster != NULL)
            return rules.items[i].version + 1;
    return 0;
}

static enum status refuse(struct span type, uint64_t version, const char *reason,
                          struct error *error)
{
    return error_set(error, STATUS_UPCAST_FAILED, "\"%.*s\" from version %" PRIu64 "%s",
                     SPAN_ARGS(type), version, reason);
}

static enum status run_upcaster(struct chain *chain, const struct upcaster *upcaster,
                                const struct chain_input *input, size_t max_bytes,
                                struct error *error)
{
    if (upcaster->step_count > 0 && !input->is_json)
        return refuse(upcaster->type, upcaster->from, ": the payload is not JSON", error);
    for (size_t i = 0; i < upcaster->step_count && input->data.size > 0; i++) {
        const struct step *step = &upcaster->steps[i];
        const char *fault = step_run(step, &chain->tree, max_bytes);
        if (fault == NULL)
            continue;
        const struct pointer *named = step->source_count == 1 ? step->sources : step->targets;
        error_describe(error, STATUS_UPCAST_FAILED, ", step %zu (%s %.*s): %s", i + 1,
                       step->operation->name, SPAN_ARGS(named->text), fault);
        return refuse(upcaster->type, upcaster->from, error->message, error);
    }
    return STATUS_OK;
}

enum status chain_run(struct chain *chain, struct rules rules, const struct chain_input *input,
                      struct error *error)
{
    struct span data = input->data;
    struct span root = input->is_json ? json_trim(data) : data;
    size_t space = data.size - root.size;
    size_t max_bytes = (input->max_bytes > data.size ? input->max_bytes : data.size) - space;
    /* What a large event left must not count against this one's memory. */
    (chain->arena.size > KEPT_ARENA_BYTES ? arena_free : arena_reset)(&chain->arena);
    chain->tree.arena = &chain->arena;
    chain->tree.scratch = &chain->scratch;
    chain->tree.personal = input->personal;
    chain->tree.personal_count = input->personal_count;
    tree_start(&chain->tree, root);

    const struct rule *rule = rules_at_version(rules, input->version);
    for (uint64_t version = input->version; version < input->to_version; version++, rule++) {
        /* A schema has no gaps within a chain, but it may start too late. */
        if (rule == NULL || rule->upcaster == NULL)
            return refuse(rules.items->type, version,
                          ": there is no upcaster, so the chain has a gap", error);
        TRY(run_upcaster(chain, rule->upcaster, input, max_bytes, error));
    }

    chain->data.size = 0;
    if (data.size == 0)
        return STATUS_OK;
    buffer_add(&chain->data, span_between(data.data, root.data));
    node_write(&chain->tree.root, &chain->data);
    buffer_add(&chain->data, span_between(root.data + root.size, data.data + data.size));
    return STATUS_OK;
}

void chain_free(struct chain *chain)
{
    buffer_free(&chain->data);
    buffer_free(&chain->scratch);
    arena_free(&chain->arena);
}
