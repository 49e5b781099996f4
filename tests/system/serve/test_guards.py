"""What `tarn serve` refuses, and what it survives."""

import ctypes
import fcntl
import random
import socket
import ssl
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

import tds_client as tds
from server import PASSWORD, READER, READER_PASSWORD, Server
from tds_client import Client, argument, execute, integer, packets

OTHER_MACHINE = "192.0.2.7"  # Only ever in a network namespace of the test's own.


@pytest.mark.parametrize(
    ("secrets", "options", "message"),
    [
        ({}, [], "cannot serve without a password"),
        ({"TARN_PASSWORD": ""}, [], "cannot serve without a password"),
        ({"TARN_PASSWORD": "x" * 129}, [], "at most 128"),
        ({"TARN_PASSWORD": "a", "TARN_READ_ONLY_PASSWORD": "a"}, [], "a password of its own"),
        ({"TARN_PASSWORD": "a"}, ["--read-only-user", "r"], "TARN_READ_ONLY_PASSWORD"),
        ({"TARN_PASSWORD": "a"}, ["--cert", "a.pem"], "go together"),
        ({"TARN_PASSWORD": "a"}, ["--cert", "a.pem", "--key", "b"], "a.pem for TLS: No such"),
    ],
)
def test_it_does_not_start(lake, secrets, options, message):
    lake.environment.update({"TARN_PASSWORD": "", "TARN_READ_ONLY_PASSWORD": "", **secrets})
    assert message in lake.run("serve", "--port", "0", *options, status=2).stderr


def test_it_listens_on_loopback(server, lake):
    assert server.host == "127.0.0.1"
    lake.environment["TARN_PASSWORD"] = "a"
    assert "in use" in lake.run("serve", "--port", str(server.port), status=1).stderr


def test_failed_logins_are_slowed_and_lock_nobody_out(server):
    def attempt(source, **fields):
        with Client(server.port, source=source) as client:
            return client.log_in(**fields).numbers

    guesses = [{"password": ""}, {"password": READER_PASSWORD}, {"user": PASSWORD}]
    with ThreadPoolExecutor(len(guesses)) as threads:
        refusals = list(threads.map(lambda fields: attempt("127.0.0.9", **fields), guesses))
    assert refusals == [[18456]] * 3
    start = time.monotonic()
    assert attempt("127.0.0.9") == []
    assert time.monotonic() - start >= 1
    assert "127.0.0.9" in server.log.read_text()
    assert PASSWORD not in server.log.read_text()


@pytest.mark.parametrize(
    ("fields", "numbers"),
    [({"database": "nowhere"}, [4060, 18456]), ({"version": 0x71000001}, [18456])],
)
def test_other_refused_logins(server, fields, numbers):
    with Client(server.port) as client:
        assert client.log_in(**fields).numbers == numbers
        assert client.is_dropped()


def test_a_crowd_that_never_logs_in_keeps_nobody_out(server):
    with ExitStack() as stack:
        early = stack.enter_context(Client(server.port))
        crowd = [stack.enter_context(Client(server.port, source="127.0.0.8")) for _ in range(520)]
        assert crowd[0].is_dropped()
        assert not early.log_in().errors
        assert not stack.enter_context(Client(server.port)).log_in().errors


def test_the_read_only_login(server, client):
    client.rows("CREATE TABLE guarded (k int); INSERT guarded VALUES (1)")
    with Client(server.port) as reader:
        reader.log_in(user=READER.upper(), password=READER_PASSWORD)
        assert reader.batch("DELETE guarded").errors
        assert reader.rows("SELECT k FROM guarded") == [(1,)]
    for form in ("ALTER LOGIN {} DISABLE", "DROP LOGIN {}", "REVOKE SELECT ON guarded FROM {}"):
        assert client.batch(form.format(READER)).errors
        assert not client.batch(form.format("other")).errors


def test_other_databases_need_the_operator(lake, database, connect):
    url = connect(database)
    database.run("CREATE TABLE stock (k int); INSERT INTO stock VALUES (5)")
    lake.run(
        "sql",
        "CREATE EXTERNAL TABLE stock (k int) WITH (DATA_SOURCE = db, LOCATION = 'public.stock')",
    )
    for options, rows in ([], []), (["--allow-source", url], [(5,)]):
        with Server(lake, *options) as server, Client(server.port) as client:
            client.log_in()
            reply = client.batch("SELECT k FROM stock")
            assert (reply.rows, bool(reply.errors)) == (rows, not rows)


def enter_own_network():
    """Moves this thread to a network with only a loopback device, which has a second address."""
    new_network, set_flags, set_address, is_up = 0x40000000, 0x8914, 0x8916, 1
    if ctypes.CDLL(None).unshare(new_network):
        pytest.skip("a network namespace needs root")
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", is_up))
        address = socket.inet_aton(OTHER_MACHINE)
        fcntl.ioctl(
            handle, set_address, struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, address)
        )


def test_another_machine_must_encrypt_everything(lake):
    def visit():
        enter_own_network()
        with Server(lake, "--host", "0.0.0.0") as server:
            with Client(server.port, OTHER_MACHINE) as client:
                assert client.agree(tds.ENCRYPT_NOTHING) == tds.ENCRYPT_REQUIRED
                assert client.is_dropped()
            with Client(server.port, OTHER_MACHINE) as client, pytest.raises(ConnectionError):
                client.agree(tds.ENCRYPT_LOGIN)
                client.ask(tds.LOGIN, tds.login())
            with Client(server.port, OTHER_MACHINE) as client:
                assert not client.log_in(tds.ENCRYPT_LOGIN).errors
                assert client.tls
                assert client.rows("SELECT 1") == [(1,)]

    with ThreadPoolExecutor(1) as thread:
        thread.submit(visit).result()


def test_a_given_certificate_can_be_verified(lake):
    certificate, key = lake.folder / "chain.pem", lake.folder / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], capture_output=True, check=True)
    with Server(lake, "--cert", certificate, "--key", key) as server, Client(server.port) as client:
        client.agree(tds.ENCRYPT_ALL)
        client.shake_hands(ssl.create_default_context(cafile=certificate))
        assert not client.ask(tds.LOGIN, tds.login()).errors


BAD_STARTS = {
    "http": b"GET / HTTP/1.1\r\n\r\n",
    "no prelogin": packets(tds.LOGIN, tds.login()),
    "no login": packets(tds.PRELOGIN, tds.prelogin(2))
    + packets(1, tds.HEADERS + tds.wide("USE a")),
    "stray option": packets(tds.PRELOGIN, b"\1\xff\xf0\0\x20\xff"),
    "short login": packets(tds.PRELOGIN, tds.prelogin(2)) + packets(tds.LOGIN, tds.login()[:99]),
    "large login": packets(tds.PRELOGIN, tds.prelogin(2)) + packets(tds.LOGIN, bytes(1 << 17)),
    "not tls": packets(tds.PRELOGIN, tds.prelogin(1)) + packets(tds.PRELOGIN, b"just some words"),
}
BAD_REQUESTS = {
    "short packet": b"\1\1\0\4\0\0\0\0",
    "unknown type": packets(99, tds.HEADERS),
    "changed type": packets(tds.BATCH, tds.HEADERS, 0) + packets(tds.CALLS, b"a"),
    "long headers": packets(tds.BATCH, b"\xff\xff\xff\x7f"),
    "half a character": packets(tds.BATCH, tds.HEADERS + b"a"),
    "cut value": packets(tds.CALLS, tds.HEADERS + execute("SELECT 1")[:-9]),
    "no columns": packets(tds.BULK_ROWS, b"\x81\0\0"),
}


@pytest.mark.parametrize("name", [*BAD_STARTS, *BAD_REQUESTS, "oversized"])
def test_a_bad_packet_closes_its_connection_alone(server, client, name):
    with Client(server.port) as bad:
        if name not in BAD_STARTS:
            bad.log_in()
        with suppress(ConnectionError):
            for _ in range(4200 if name == "oversized" else 1):
                bad.write(
                    {**BAD_STARTS, **BAD_REQUESTS}.get(name) or packets(1, bytes(32000), 0, 32000)
                )
        assert bad.is_dropped()
    assert client.rows("SELECT 1") == [(1,)]


def test_damaged_calls_are_answered_or_dropped(server):
    chance = random.Random(8)
    good = tds.HEADERS + execute("SELECT @a", "@a int", argument(integer(1), "@a", output=True))
    answered = 0
    for _ in range(100):
        damaged = bytearray(good)
        damaged[chance.randrange(len(good))] = chance.choice([0, 255, chance.randrange(256)])
        with Client(server.port) as client:
            client.log_in()
            answered += bool(client.ask(tds.CALLS, bytes(damaged)).dones)
    assert answered == 100


@pytest.mark.parametrize("verb", ["SELECT", "PRINT"])
def test_limits_on_stalls_and_connections(lake, verb):
    options = ["--stall-seconds", "1", "--max-connections", "3"]
    with Server(lake, *options) as server, ExitStack() as stack:
        silent, idle, sending, reading, extra = (
            stack.enter_context(Client(server.port)) for _ in range(5)
        )
        assert [client.log_in().numbers for client in (idle, sending, reading)] == [[]] * 3
        assert extra.log_in().numbers == [17809, 18456]
        sending.write(packets(tds.BATCH, tds.HEADERS)[:-1])
        reading.start(f"WHILE 1 = 1 {verb} REPLICATE('x', 8000)")
        assert silent.is_dropped() and sending.is_dropped()
        deadline = time.monotonic() + 60
        while server.log.read_text().count("it stalled") < 3:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert idle.rows("SELECT 1") == [(1,)]


def test_a_dropped_connection_and_sigterm_roll_back(lake):
    endless = "PRINT 'started'; DECLARE @n bigint = 0; WHILE @n >= 0 SET @n += 1"
    lake.run("sql", "CREATE TABLE t (k int)")
    with Server(lake) as server, ExitStack() as stack:
        dropped, running, idle, loading = (
            stack.enter_context(Client(server.port)) for _ in range(4)
        )
        for k, client in enumerate([dropped, running, idle]):
            client.log_in()
            client.rows(
                f"INSERT t VALUES ({k}); BEGIN TRAN; INSERT t VALUES (9); CREATE TABLE #t (k int)"
            )
        for client in dropped, running:
            client.start(endless)
            client.packet()
        loading.log_in()
        loading.rows("INSERT BULK t (k int)")
        loading.write(
            packets(tds.BULK_ROWS, tds.bulk_columns(tds.INT_TYPE) + b"\xd1\4\x09\0\0\0", 0)
        )
        dropped.socket.shutdown(socket.SHUT_WR)
        assert dropped.is_dropped()
        server.stop()
        assert running.reply().numbers == [6005]
        assert not list(server.scratch.iterdir())
    assert lake.rows("SELECT k FROM t ORDER BY k") == [(0,), (1,), (2,)]
