/* What a request's headers say of the page that made it.
 *
 * A web page can point a name of its own at this server, and then read what the browser gets there.
 * It cannot do so with "localhost" or a numeric address. Any port will do, as a tunnel changes it.
 */
#pragma once

#include <stdbool.h>

struct MHD_Connection;

bool origin_names_loopback(struct MHD_Connection *connection);

/* True if a browser says so. That site could not read the answer, but could time it. */
bool origin_is_another_site(struct MHD_Connection *connection);
