#include "base/schema/tree.h"

#include "base/schema/value.h"

/* A container of up to this many bytes gets room by its size. A larger one is counted first. */
enum {
    SMALL_CONTAINER_BYTES = 1024,
    USUAL_MEMBER_BYTES = 20
};

enum {
    WIDE_OBJECT_MEMBERS = 32
};

/* The most is about a second's worth. */
enum {
    MEMBER_WORK = 4,
    MAX_WORK = 500 * 1000 * 1000
};

/* The first personal value that starts at or after `at`. */
static const struct personal_value *personal_from(const struct tree *tree, const uint8_t *at)
{
    size_t first = 0;
    for (size_t end = tree->personal_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if ((uintptr_t)tree->personal[middle].text.data < (uintptr_t)at)
            first = middle + 1;
        else
            end = middle;
    }
    return first < tree->personal_count ? &tree->personal[first] : NULL;
}

static inline void set_node(struct tree *tree, struct node *node, struct span text,
                            const struct owners *inherited)
{
    *node = (struct node){.text = text, .owners = inherited};
    const struct personal_value *personal = personal_from(tree, text.data);
    if (personal != NULL && personal->text.data == text.data) {
        struct owners *owners = arena_allocate(tree->arena, sizeof *owners);
        *owners = (struct owners){personal->owner, NULL};
        node->owners = owners;
        node->is_hidden = personal->is_hidden;
    }
}

void tree_start(struct tree *tree, struct span root)
{
    set_node(tree, &tree->root, root, NULL);
    tree->bytes = root.size;
    tree->is_too_deep = false;
    tree->work_left = MAX_WORK;
}

static void reserve(struct tree *tree, struct node *container, uint32_t capacity)
{
    struct member *members = arena_allocate(tree->arena, capacity * sizeof *members);
    if (container->count > 0)
        memcpy(members, container->members, container->count * sizeof *members);
    container->members = members;
    container->capacity = capacity;
}

static struct member *insert_member(struct tree *tree, struct node *container, size_t index)
{
    if (container->count == container->capacity)
        reserve(tree, container, 2 * container->capacity);
    struct member *member = &container->members[index];
    if (index < container->count) {
        memmove(member + 1, member, (container->count - index) * sizeof *member);
        tree_spend(tree, (container->count - index) * MEMBER_WORK);
    }
    container->count++;
    return member;
}

static uint32_t room_for(struct span container)
{
    if (container.size <= SMALL_CONTAINER_BYTES)
        return (uint32_t)container.size / USUAL_MEMBER_BYTES + 2;
    uint32_t count = 0;
    struct json_walk walk = json_walk(container);
    for (struct span token; json_next_element(&walk, &token);)
        count++;
    return (json_kind(container) == JSON_OBJECT ? count / 2 : count) + 2;
}

void tree_open(struct tree *tree, struct node *container)
{
    if (container->members != NULL)
        return;
    reserve(tree, container, room_for(container->text));
    tree_spend(tree, container->text.size);
    bool is_object = json_kind(container->text) == JSON_OBJECT;
    struct json_walk walk = json_walk(container->text);
    const uint8_t *start = walk.at;
    struct span key = {0};
    struct span value;
    while (is_object ? json_next_member(&walk, &key, &value) : json_next_element(&walk, &value)) {
        const uint8_t *end = walk.at;
        while (end < walk.end && *end != ',')
            end++;
        if (container->count == container->capacity)
            reserve(tree, container, 2 * container->capacity);
        struct member *member = &container->members[container->count++];
        member->before = span_between(start, value.data);
        member->key = key;
        member->after = span_between(walk.at, end);
        set_node(tree, &member->value, value, container->owners);
        start = end + 1;
    }
}

/* The text of a container with no members. If it never had any, it keeps its space. */
static struct span empty_text(const struct node *container)
{
    struct span text = container->text;
    if (json_trim(span_of(text.data + 1, text.size - 2)).size == 0)
        return text;
    return span_text(json_kind(text) == JSON_OBJECT ? "{}" : "[]");
}

static size_t node_bytes(struct tree *tree, const struct node *node);

/* With a comma. */
static size_t member_bytes(struct tree *tree, const struct member *member)
{
    return member->before.size + node_bytes(tree, &member->value) + member->after.size + 1;
}

static size_t node_bytes(struct tree *tree, const struct node *node)
{
    if (node->members == NULL)
        return node->text.size;
    tree_spend(tree, node->count * MEMBER_WORK);
    size_t bytes = node->count > 0 ? 1 : empty_text(node).size;
    for (size_t i = 0; i < node->count; i++)
        bytes += member_bytes(tree, &node->members[i]);
    return bytes;
}

/* The index of the last member with that name, or the count of members. */
static uint32_t search_object(struct tree *tree, const struct node *object, struct span name)
{
    tree_spend(tree, object->count * (MEMBER_WORK + name.size / 4));
    for (uint32_t i = object->count; i-- > 0;)
        if (json_string_equals(object->members[i].key, name))
            return i;
    return object->count;
}

/* Within one step, an object's keys change only together with their count. */
static uint32_t find_key(struct tree *tree, const struct node *object,
                         const struct pointer_token *token)
{
    struct recall *recall = tree->recalls;
    while (recall < tree->recalls + tree->recall_count && recall->token != token)
        recall++;
    if (object->count < WIDE_OBJECT_MEMBERS || recall == tree->recalls + COUNT_OF(tree->recalls))
        return search_object(tree, object, token->name);
    if (recall == tree->recalls + tree->recall_count)
        tree->recall_count++;
    else if (recall->members == object->members && recall->count == object->count)
        return recall->index;
    *recall = (struct recall){token, object->members, object->count,
                              search_object(tree, object, token->name)};
    return recall->index;
}

struct place tree_find(struct tree *tree, const struct pointer *pointer, size_t depth,
                       const size_t *indexes)
{
    struct node *node = &tree->root;
    struct node *container = NULL;
    size_t index = 0;
    tree_spend(tree, depth * MEMBER_WORK);
    for (const struct pointer_token *token = pointer->tokens, *end = token + depth; token < end;
         token++) {
        if (node != NULL && node->is_hidden)
            return (struct place){.kind = PLACE_IN_HIDDEN, .node = node};
        if (node == NULL || !value_is_container(node->text))
            return (struct place){.kind = PLACE_NOWHERE};
        container = node;
        tree_open(tree, container);
        if (json_kind(container->text) == JSON_OBJECT)
            index = token->is_wildcard ? POINTER_NO_INDEX : find_key(tree, container, token);
        else if (token->is_wildcard)
            index = *indexes++;
        else
            index = span_is(token->name, "-") ? container->count : token->index;
        if (index > container->count)
            return (struct place){.kind = PLACE_NOWHERE};
        node = index < container->count ? &container->members[index].value : NULL;
    }
    return (struct place){
        node != NULL ? PLACE_TAKEN : PLACE_FREE, node, container, index, depth, pointer};
}

static bool is_in_object(const struct place *place)
{
    return place->container != NULL && json_kind(place->container->text) == JSON_OBJECT;
}

static void drop_member(struct tree *tree, struct node *container, size_t index)
{
    struct member *member = &container->members[index];
    tree->bytes -= member_bytes(tree, member);
    memmove(member, member + 1, (--container->count - index) * sizeof *member);
    tree_spend(tree, (container->count - index) * MEMBER_WORK);
}

/* Drops the members before the place that have its key, or they would show again. */
static void drop_duplicates(struct tree *tree, const struct place *place)
{
    struct node *object = place->container;
    struct span name = place->pointer->tokens[place->depth - 1].name;
    tree_spend(tree, place->index * MEMBER_WORK);
    size_t kept = 0;
    while (kept < place->index && !json_string_equals(object->members[kept].key, name))
        kept++;
    if (kept == place->index)
        return;
    for (size_t i = kept; i < object->count; i++) {
        if (i < place->index && json_string_equals(object->members[i].key, name))
            tree->bytes -= member_bytes(tree, &object->members[i]);
        else
            object->members[kept++] = object->members[i];
    }
    object->count = (uint32_t)kept;
}

static bool nests_within(struct tree *tree, const struct node *node, size_t depth)
{
    if (!value_is_container(node->text))
        return true;
    if (node->members == NULL) {
        tree_spend(tree, node->text.size);
        return node->text.size / 2 <= depth || json_check(node->text, (int)depth, NULL);
    }
    bool fits = depth > 0;
    for (size_t i = 0; fits && i < node->count; i++)
        fits = nests_within(tree, &node->members[i].value, depth - 1);
    return fits;
}

static void check_depth(struct tree *tree, const struct place *place, const struct node *value)
{
    if (value_is_container(value->text))
        tree->is_too_deep |= !nests_within(tree, value, JSON_MAX_DEPTH - place->depth);
}

void tree_replace(struct tree *tree, const struct place *place, const struct node *value)
{
    check_depth(tree, place, value);
    tree->bytes += node_bytes(tree, value) - node_bytes(tree, place->node);
    *place->node = *value;
    if (is_in_object(place))
        drop_duplicates(tree, place);
}

void tree_remove(struct tree *tree, const struct place *place)
{
    struct node *container = place->container;
    drop_member(tree, container, place->index);
    if (is_in_object(place))
        drop_duplicates(tree, place);
    if (container->count == 0)
        tree->bytes += empty_text(container).size - 1;
}

void tree_add(struct tree *tree, const struct place *place, struct span label,
              const struct node *value)
{
    if (place->kind == PLACE_TAKEN && (place->container == NULL || is_in_object(place))) {
        tree_replace(tree, place, value);
        return;
    }
    check_depth(tree, place, value);
    if (place->container->count == 0)
        tree->bytes -= empty_text(place->container).size - 1;
    struct member *added = insert_member(tree, place->container, place->index);
    added->before = is_in_object(place) ? label : (struct span){0};
    added->key = is_in_object(place) ? span_of(label.data, label.size - 1) : (struct span){0};
    added->after = (struct span){0};
    added->value = *value;
    tree->bytes += member_bytes(tree, added);
}

struct node tree_copy(struct tree *tree, const struct node *node)
{
    struct node copy = *node;
    if (node->members == NULL)
        return copy;
    reserve(tree, &copy, node->count + 1);
    for (size_t i = 0; i < copy.count; i++)
        copy.members[i].value = tree_copy(tree, &node->members[i].value);
    return copy;
}

struct span tree_text(struct tree *tree, const struct node *node)
{
    if (node->members == NULL)
        return node->text;
    tree->scratch->size = 0;
    node_write(node, tree->scratch);
    return arena_copy(tree->arena, buffer_span(tree->scratch));
}

static bool is_in_one_piece(const struct member *member)
{
    struct span value = member->value.text;
    return member->value.members == NULL && member->before.data != NULL &&
           member->before.data + member->before.size == value.data &&
           value.data + value.size == member->after.data;
}

/* Takes the members from `*member` on that still stand side by side in their first text. */
static struct span take_unchanged(const struct member **member, const struct member *end)
{
    const uint8_t *start = (*member)->before.data;
    const uint8_t *stop;
    do {
        stop = (*member)->after.data + (*member)->after.size;
        ++*member;
    } while (*member < end && (*member)->before.data == stop + 1 && is_in_one_piece(*member));
    return span_between(start, stop);
}

void node_write(const struct node *node, struct buffer *output)
{
    if (node->count == 0) {
        buffer_add(output, node->members == NULL ? node->text : empty_text(node));
        return;
    }
    buffer_add_byte(output, node->text.data[0]);
    for (const struct member *member = node->members, *end = member + node->count; member < end;) {
        if (member > node->members)
            buffer_add_byte(output, ',');
        if (is_in_one_piece(member)) {
            buffer_add(output, take_unchanged(&member, end));
        } else {
            buffer_add(output, member->before);
            node_write(&member->value, output);
            buffer_add(output, member++->after);
        }
    }
    buffer_add_byte(output, node->text.data[node->text.size - 1]);
}

static bool lies_within(const struct personal_value *personal, const struct tree *tree,
                        const struct node *node)
{
    return personal != NULL && personal < tree->personal + tree->personal_count &&
           (uintptr_t)personal->text.data < (uintptr_t)(node->text.data + node->text.size);
}

bool tree_hides(const struct tree *tree, const struct node *node)
{
    bool hides = node->is_hidden;
    for (size_t i = 0; i < node->count; i++)
        hides = hides || tree_hides(tree, &node->members[i].value);
    for (const struct personal_value *personal = personal_from(tree, node->text.data);
         node->members == NULL && lies_within(personal, tree, node); personal++)
        hides |= personal->is_hidden;
    return hides;
}

struct tour {
    struct tree *tree;
    bool any_index;
    tree_personal_fn *visit;
    void *context;
    struct buffer path;
};

/* True if a personal value lies within the node's text, and is not the node itself. */
static bool has_personal_within(const struct tree *tree, const struct node *node)
{
    return lies_within(personal_from(tree, node->text.data + 1), tree, node);
}

static void add_step_to(struct tour *tour, const struct member *member, size_t index)
{
    struct buffer *name = tour->tree->scratch;
    name->size = 0;
    if (member->key.size > 0)
        json_unescape(member->key, name);
    else if (tour->any_index)
        buffer_add_byte(name, '*');
    else
        buffer_printf(name, "%zu", index);
    pointer_add_token(&tour->path, buffer_span(name));
}

static void tour_node(struct tour *tour, struct node *node, const struct owners *around)
{
    for (const struct owners *owners = node->owners; owners != NULL && owners != around;
         owners = owners->next)
        tour->visit(tour->context, owners->owner, buffer_span(&tour->path));
    if (has_personal_within(tour->tree, node))
        tree_open(tour->tree, node);
    size_t path_size = tour->path.size;
    for (size_t i = 0; i < node->count; i++) {
        struct node *child = &node->members[i].value;
        if (child->owners == NULL && child->members == NULL &&
            !has_personal_within(tour->tree, child))
            continue;
        add_step_to(tour, &node->members[i], i);
        tour_node(tour, child, node->owners);
        tour->path.size = path_size;
    }
}

void tree_each_personal(struct tree *tree, bool any_index, tree_personal_fn *visit, void *context)
{
    struct tour tour = {tree, any_index, visit, context, {0}};
    tour_node(&tour, &tree->root, NULL);
    buffer_free(&tour.path);
}
