/* Many appends in flight from one thread. Those added between two waits travel together in one
 * AppendBatch, with no added delay. They are independent: they may be decided in any order, and
 * one's failure touches no other. One thread at a time. */
#pragma once

#include "clients/c/quipu.h"

struct quipu_pipeline;

struct quipu_outcome {
    void *tag;
    /* One of the two is NULL. They last until the pipeline is next waited on. */
    const Quipu__V1__AppendResponse *response;
    const struct error *failure;
};

__attribute__((returns_nonnull)) struct quipu_pipeline *quipu_pipeline_open(struct quipu *client);

/* Waits for the appends that are left, and drops their outcomes. */
void quipu_pipeline_close(struct quipu_pipeline *pipeline);

/* Copies `request`. */
void quipu_pipeline_add(struct quipu_pipeline *pipeline, const Quipu__V1__AppendRequest *request,
                        void *tag);

/* Gives the outcome of the oldest append, waiting if need be. False if there is none. */
MUST_USE bool quipu_pipeline_next(struct quipu_pipeline *pipeline, struct quipu_outcome *outcome);
