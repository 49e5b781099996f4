// Where a client is, or the server. An IPv4 address is kept in its IPv6 form.
#pragma once

#include <netinet/in.h>

#include "base/common.h"

typedef struct {
    struct in6_addr host;
    uint16_t port;
} Address;

typedef struct {
    char text[INET6_ADDRSTRLEN + sizeof "[]:65535"];
} AddressText;

Address address_from(const struct sockaddr_storage *socket_address);
AddressText address_show(Address address);
bool address_is_loopback(Address address);
// Whether one party may well hold both: with IPv6, a whole /64 network.
bool address_same_party(Address a, Address b);
