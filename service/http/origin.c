#include "service/http/origin.h"

#include <microhttpd.h>

#include "base/buffer.h"
#include "service/address.h"

bool origin_names_loopback(struct MHD_Connection *connection)
{
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    if (host == NULL)
        return false;
    const char *bracket = strrchr(host, ']');
    bool has_port = strchr(bracket != NULL ? bracket : host, ':') != NULL;
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", host, has_port ? "" : ":0");
    struct error error;
    struct address address;
    bool is_loopback = address_parse(buffer_text(&text), &address, &error) == STATUS_OK &&
                       address_is_loopback(&address);
    buffer_free(&text);
    return is_loopback;
}

bool origin_is_another_site(struct MHD_Connection *connection)
{
    const char *site = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Sec-Fetch-Site");
    return site != NULL && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
}
