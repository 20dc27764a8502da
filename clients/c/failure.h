/* The server's failures as errors. Any thread. */
#pragma once

#include "base/status.h"
#include "quipu/v1/failure.pb-c.h"

/* Fills `error`, and returns its status, which is never STATUS_OK. For the results of a batch:
 * a failed call has done this already. */
enum status quipu_error_from_failure(const Quipu__V1__Failure *failure, struct error *error);
