#include "tds/address.h"

#include <arpa/inet.h>
#include <stdio.h>

enum { IPV4_AT = 12, NETWORK_BYTES = 8 };

Address address_from(const struct sockaddr_storage *socket_address) {
    if (socket_address->ss_family == AF_INET6) {
        const struct sockaddr_in6 *six = (const void *)socket_address;
        return (Address){six->sin6_addr, ntohs(six->sin6_port)};
    }
    const struct sockaddr_in *four = (const void *)socket_address;
    Address address = {.host.s6_addr = {[IPV4_AT - 2] = 0xFF, 0xFF}, .port = ntohs(four->sin_port)};
    memcpy(address.host.s6_addr + IPV4_AT, &four->sin_addr, sizeof four->sin_addr);
    return address;
}

AddressText address_show(Address address) {
    bool is_four = IN6_IS_ADDR_V4MAPPED(&address.host);
    char host[INET6_ADDRSTRLEN];
    inet_ntop(is_four ? AF_INET : AF_INET6, address.host.s6_addr + (is_four ? IPV4_AT : 0), host,
              sizeof host);
    AddressText shown;
    snprintf(shown.text, sizeof shown.text, is_four ? "%s:%hu" : "[%s]:%hu", host, address.port);
    return shown;
}

bool address_is_loopback(Address address) {
    return IN6_IS_ADDR_V4MAPPED(&address.host) ? address.host.s6_addr[IPV4_AT] == IN_LOOPBACKNET
                                               : IN6_IS_ADDR_LOOPBACK(&address.host);
}

bool address_same_party(Address a, Address b) {
    return !memcmp(&a.host, &b.host, load_64(&a.host) ? NETWORK_BYTES : sizeof a.host);
}
