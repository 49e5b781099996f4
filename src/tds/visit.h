// One client, from its first byte to its last.
#pragma once

#include "tds/seats.h"
#include "tds/server.h"
#include "tds/tls.h"

// What all visits share.
typedef struct {
    Runtime *runtime;
    ServerOptions options;
    Pool *pool;
    TlsIdentity *identity;
    Gate *gate;
    Budget requests;  // For those that are being received or run.
} Service;

// Its context is a Service.
ServeClient visit_serve;
