/* A schema is a document's rules, ready to look up. It never changes, so any thread may use it.
 *
 *   {"upcasters": [upcaster, ...], "personal": [policy, ...]}
 */
#pragma once

#include "base/schema/policy.h"
#include "base/schema/upcaster.h"

enum {
    SCHEMA_MAX_BYTES = 1024 * 1024
};

/* Rules in the order of their types and versions. */
struct rules {
    const struct rule *items;
    size_t count;
};

/* All that applies to one type at one version. */
struct rule {
    struct span type;
    uint32_t version;
    const struct policy *policies;
    size_t policy_count;
    const struct upcaster *upcaster; /* to the next version, or NULL */
    struct rules of_its_type;
};

struct schema;

/* Takes a document as people save it. The caller holds the one reference. */
MUST_USE enum status schema_read(struct span document, struct schema **schema, struct error *error);

/* Returns `schema`, with one more reference. */
struct schema *schema_retain(struct schema *schema);

/* Takes NULL too. */
void schema_release(struct schema *schema);

struct rules schema_rules(const struct schema *schema);

bool schema_has_upcasters(const struct schema *schema);

/* The rules of one type, at all of its versions. */
struct rules rules_of_type(struct rules rules, struct span type);

/* Among the rules of one type. NULL if there is none. */
const struct rule *rules_at_version(struct rules rules, uint64_t version);

bool rules_have_policy(struct rules rules);

/* Adds the rules as a document on one line, the same for the same rules. */
void rules_write(struct rules rules, struct buffer *output);

/* The same, as a C string. */
char *rules_text(struct rules rules, struct arena *arena);

/* What comes of adding one schema's rules to another's. */
struct schema_change {
    struct schema *merged;
    struct schema *changes; /* just what is new or different */
    bool replaces;          /* it alters a rule, and does not only add */
    bool replaces_upcaster;
};

/* Refuses a gap in a chain, and without `may_replace` refuses to alter a rule. */
MUST_USE enum status schema_merge(const struct schema *current, const struct schema *added,
                                  bool may_replace, struct schema_change *change,
                                  struct error *error);

void schema_change_release(struct schema_change *change);

/* For qsort(), of `struct rule`. */
int rule_compare(const void *left, const void *right);
