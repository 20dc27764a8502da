/* The first step of `marks_find`: lists the marks that apply to an event, and their targets. */
#pragma once

#include "store/privacy/marks.h"

MUST_USE enum status marks_gather(struct marking *marking, struct rules rules,
                                  const Quipu__V1__NewEvent *event, struct error *error);
