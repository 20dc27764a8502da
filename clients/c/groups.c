#include "clients/c/groups.h"

#define GROUPS "/quipu.v1.Groups/"

static const struct quipu_method list_groups = {
    .path = GROUPS "ListGroups", .response = &quipu__v1__list_groups_response__descriptor};

struct quipu_call *quipu_consume(struct quipu *client, const Quipu__V1__Join *join)
{
    struct quipu_method method = {GROUPS "Consume", &quipu__v1__consume_response__descriptor,
                                  .is_two_way = true};
    Quipu__V1__ConsumeRequest request = QUIPU__V1__CONSUME_REQUEST__INIT;
    request.join = (Quipu__V1__Join *)join;
    return quipu_stream_start(client, method, &request);
}

struct quipu_call *quipu_list_groups(struct quipu *client,
                                     const Quipu__V1__ListGroupsRequest *request)
{
    return quipu_stream_start(client, list_groups, request);
}

/* On the wire, a stream of one response is a unary call. */
enum status quipu_describe_group(struct quipu *client, const Quipu__V1__ListGroupsRequest *request,
                                 struct arena *arena, Quipu__V1__ListGroupsResponse **response,
                                 struct error *error)
{
    return quipu_unary(client, list_groups, request, arena, response, error);
}

enum status quipu_reset_group(struct quipu *client, const Quipu__V1__ResetGroupRequest *request,
                              struct arena *arena, Quipu__V1__ResetGroupResponse **response,
                              struct error *error)
{
    struct quipu_method method = {GROUPS "ResetGroup", &quipu__v1__reset_group_response__descriptor,
                                  .writes = true};
    return quipu_unary(client, method, request, arena, response, error);
}

enum status quipu_release_parked(struct quipu *client,
                                 const Quipu__V1__ReleaseParkedRequest *request,
                                 struct arena *arena, Quipu__V1__ReleaseParkedResponse **response,
                                 struct error *error)
{
    struct quipu_method method = {GROUPS "ReleaseParked",
                                  &quipu__v1__release_parked_response__descriptor, .writes = true};
    return quipu_unary(client, method, request, arena, response, error);
}

enum status quipu_delete_group(struct quipu *client, const Quipu__V1__DeleteGroupRequest *request,
                               struct error *error)
{
    struct quipu_method method = {GROUPS "DeleteGroup",
                                  &quipu__v1__delete_group_response__descriptor, .writes = true};
    struct arena arena = {0};
    Quipu__V1__DeleteGroupResponse *response;
    enum status status = quipu_unary(client, method, request, &arena, (void *)&response, error);
    arena_free(&arena);
    return status;
}
