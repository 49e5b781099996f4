"""What `tarn serve` says on the wire."""

import struct

import pytest

import tds_client as tds
from tds_client import Client, argument, execute, integer, text

NUMBERS = """(SELECT a.n * 10000 + b.n * 100 + c.n AS n FROM
    (VALUES {0}) a (n), (VALUES {0}) b (n), (VALUES {0}) c (n)) numbers""".format(
    ", ".join(f"({n})" for n in range(100))
)
ENDLESS = "DECLARE @n bigint = 0; WHILE @n >= 0 SET @n += 1"
VARCHAR, NVARCHAR = 0xA7, 0xE7

# A value, its TYPE_INFO and its bytes, worked out from MS-TDS 2.2.5.5.
FIXED_VALUES = [
    ("CAST(1 AS bit)", "6801", "01"),
    ("CAST(1.5 AS real)", "6d04", "0000c03f"),
    ("CAST(-2 AS float)", "6d08", "00000000000000c0"),
    ("CAST(-1.25 AS decimal(4, 2))", "6a050402", "007d000000"),
    ("CAST(18446744073709551616 AS numeric(38))", "6c112600", "01" + "00" * 8 + "01" + "00" * 7),
    ("CAST(-0.0002 AS money)", "6e08", "fffffffffeffffff"),
    ("CAST(1 AS smallmoney)", "6e04", "10270000"),
    ("CAST('0001-01-02' AS date)", "28", "010000"),
    ("CAST('00:00:01.5' AS time(1))", "2901", "0f0000"),
    ("CAST('9999-12-31 23:59:59.999999' AS datetime2)", "2a07", "f6bf692ac9dab937"),
    ("CAST('0001-01-02 00:00 +01:00' AS datetimeoffset(0))", "2b00", "7043010000003c00"),
    ("CAST('1899-12-31 00:00:00.007' AS datetime)", "6f08", "ffffffff02000000"),
    ("CAST('2079-06-06 23:59' AS smalldatetime)", "6f04", "ffff9f05"),
    (
        "CAST('03020100-0504-0706-0809-0A0B0C0D0E0F' AS uniqueidentifier)",
        "2410",
        bytes(range(16)).hex(),
    ),
]


@pytest.mark.parametrize(("value", "kind", "expected"), FIXED_VALUES)
def test_values_go_both_ways(client, value, kind, expected):
    declared, expected = value.split(" AS ")[1][:-1], bytes.fromhex(expected)
    typed = bytes.fromhex(kind) + bytes([len(expected)]) + expected
    reply = client.calls(
        execute(
            f"SELECT {value}, @in, CAST(NULL AS {declared}); SET @out = @in",
            f"@in {declared}, @out {declared} OUTPUT",
            argument(typed, "@in"),
            argument(bytes.fromhex(kind) + b"\0", "@out", output=True),
        )
    )
    assert (reply.errors, reply.outputs) == ([], [expected])
    assert reply.rows == [(expected, expected, None)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (b"\x1f", None),
        (b"\x38\xff\xff\xff\xff", "-1"),
        (b"\xa7\x09\0" + tds.LATIN1 + b"\2\0\x80\xe9", "€é"),
        (b"\xa7\x09\0" + tds.UTF8 + b"\3\0" + "日".encode(), "日"),
        (b"\xa7\x09\0" + bytes(5) + b"\3\0" + "日".encode(), "日"),
        (b"\x63\x09\0\0\0" + tds.LATIN1 + b"\4\0\0\0" + tds.wide("😀"), "😀"),
        (b"\x23\x09\0\0\0" + tds.LATIN1 + b"\xff\xff\xff\xff", None),
        (b"\xf1\0" + tds.chunks(tds.wide("<a/>")), "<a/>"),
        (b"\x62\x49\x1f\0\0\x09\0\0\0\x6a\2\5\1\1\x0f\0\0\0", "1.5"),
        (text(""), ""),
        (text("é😀" * 9000), "é😀" * 9000),
    ],
    ids=range(11),
)
def test_parameters_of_other_types(client, typed, expected):
    reply = client.calls(execute("SELECT @p", "@p nvarchar(max)", argument(typed)))
    assert (reply.errors, reply.rows) == ([], [(expected,)])


def test_each_statement_ends_with_its_count(client):
    reply = client.batch("""CREATE TABLE #t (k int); INSERT #t VALUES (1), (2); PRINT 'so far';
        SELECT 1 / (k - k) FROM #t; SET NOCOUNT ON; SELECT k FROM #t WHERE k = 2""")
    assert (reply.notes, reply.numbers, reply.rows) == (["so far"], [8134], [(2,)])
    assert reply.dones[1] == (tds.DONE, tds.MORE | tds.COUNT, 2)
    assert [status for _, status, _ in reply.dones].count(tds.MORE | tds.ERROR) == 1
    assert reply.dones[-1] == (tds.DONE, 0, 0)
    assert client.batch("-- nothing").dones == [(tds.DONE, 0, 0)]


def test_a_failed_call_leaves_the_others_of_its_request(client):
    client.rows("CREATE PROCEDURE doubled @n int OUTPUT AS SET @n *= 2; RETURN 7")
    good = tds.call("dbo.doubled", argument(integer(21), "@n", output=True))
    not_a_number = argument(b"\x6d\x08\x08" + struct.pack("<d", float("nan")))
    reply = client.calls(good, tds.call("doubled", not_a_number), tds.call("missing"), good)
    assert (reply.numbers, reply.statuses, reply.outputs) == ([8023, 2812], [7, 7], [42, 42])
    ends = [status & 3 for token, status, _ in reply.dones if token == tds.DONE_PROCEDURE]
    assert ends == [tds.MORE, tds.MORE | tds.ERROR, tds.MORE | tds.ERROR, 0]


def test_what_tarn_lacks_fails_only_the_request(client):
    table = client.calls(tds.call("p", argument(b"\xf3" + bytes(20))))
    assert "table-valued parameters" in table.errors[0][1]
    assert client.calls(tds.call("p", *[argument(integer(1))] * 2101)).numbers == [8003]
    assert "savepoints" in client.ask(tds.TRANSACTION, tds.HEADERS + b"\x09\0\0").errors[0][1]
    assert client.rows("SELECT 1") == [(1,)]


@pytest.mark.parametrize(
    ("utf8", "value", "count", "kind", "size"),
    [
        (True, "plain", 1, VARCHAR, 5),
        (True, "héllo", 1, VARCHAR, 15),
        (True, "plain", 2001, VARCHAR, 15),
        (False, "héllo", 1, VARCHAR, 5),
        (False, "日本語", 1, NVARCHAR, 10),
        (False, "plain", 2001, NVARCHAR, 10),
    ],
)
def test_varchar_keeps_any_character(server, utf8, value, count, kind, size):
    with Client(server.port) as client:
        client.log_in(utf8=utf8)
        reply = client.batch(f"SELECT TOP {count} CAST(N'{value}' AS varchar(5)) FROM {NUMBERS}")
    assert (reply.columns[0].kind, reply.columns[0].size) == (kind, size)
    assert reply.rows == [(value,)] * count


def test_textsize_cuts_max_values_between_characters(client):
    values = ("nvarchar", "N'a😀'"), ("varchar", "N'abcdé'"), ("varbinary", "0x010203040506")
    casts = ", ".join(f"CAST({value} AS {kind}(max))" for kind, value in values)
    assert client.rows(f"SET TEXTSIZE 5; SELECT {casts}, N'not cut'") == [
        ("a", "abcd", b"\1\2\3\4\5", "not cut")
    ]


def test_a_column_without_nulls_has_a_type_of_fixed_size(client):
    client.rows("CREATE TABLE #t (a int NOT NULL, b int NULL, c bit NOT NULL)")
    assert [column.kind for column in client.batch("SELECT * FROM #t").columns] == [56, 0x26, 50]


@pytest.mark.parametrize("encryption", [tds.ENCRYPT_NOTHING, tds.ENCRYPT_LOGIN, tds.ENCRYPT_ALL])
def test_a_long_result_keeps_its_order(server, encryption):
    with Client(server.port) as client:
        assert not client.log_in(encryption).errors
        rows = client.rows(f"SELECT n, CONCAT(N'é', n) FROM {NUMBERS} WHERE n < 30000 ORDER BY 1")
    assert rows == [(n, f"é{n}") for n in range(30000)]


def test_tds_8_starts_with_tls(server):
    context = tds.trusting()
    context.set_alpn_protocols(["tds/8.0"])
    with Client(server.port) as client:
        client.socket = context.wrap_socket(client.socket)
        assert client.socket.selected_alpn_protocol() == "tds/8.0"
        assert not client.log_in(version=0x08000000).errors
        assert client.rows("SELECT 8") == [(8,)]


@pytest.mark.parametrize(
    "batch",
    [f"PRINT 'started'; {ENDLESS}", f"SELECT 1 FROM {NUMBERS}, (SELECT 1 FROM {NUMBERS}) b (n)"],
    ids=["running", "sending"],
)
def test_attention_cancels(client, batch):
    client.start(batch)
    assert not client.packet()[0]
    client.write(tds.packets(tds.ATTENTION, b""))
    client.message()
    assert client.reply().dones == [(tds.DONE, tds.ACKNOWLEDGED, 0)]
    assert client.rows("SELECT 1") == [(1,)]


def test_attention_may_come_early_or_late(client):
    client.write(tds.packets(tds.BATCH, tds.HEADERS + tds.wide(ENDLESS)) + tds.packets(6, b""))
    assert client.reply().dones[-1][1] == tds.ERROR
    assert client.reply().dones[0][1] == tds.ACKNOWLEDGED
    assert client.ask(tds.ATTENTION, b"").dones[0][1] == tds.ACKNOWLEDGED
    assert client.batch("SELECT 1", tds.LAST | tds.WITHDRAWN).dones == [(tds.DONE, tds.ERROR, 0)]
    assert client.rows("SELECT 1") == [(1,)]


def test_the_transaction_manager(client):
    def manage(request):
        return client.ask(tds.TRANSACTION, tds.HEADERS + request)

    client.rows("CREATE TABLE managed (k int)")
    assert manage(b"\5\0\0\0").changes == [8]
    client.rows("INSERT managed VALUES (1)")
    assert manage(b"\7\0\0\1\0\0").changes == [9, 8]
    client.rows("INSERT managed VALUES (2)")
    assert manage(b"\x08\0\0\0").changes == [10]
    assert manage(b"\7\0\0\0").numbers == [3902]
    client.batch("BEGIN TRANSACTION; INSERT managed VALUES (3); SELECT 1 / 0")
    doomed = manage(b"\7\0\0\0")
    assert (doomed.numbers, doomed.changes) == ([111233], [10])
    assert client.rows("SELECT k FROM managed") == [(1,)]


def test_a_reset_drops_what_the_last_user_left(client):
    client.rows("CREATE TABLE #left (k int); BEGIN TRANSACTION")
    reply = client.batch("SELECT @@TRANCOUNT, OBJECT_ID('tempdb..#left')", tds.LAST | tds.RESET)
    assert reply.rows == [(0, None)]
    assert 18 in reply.changes


def test_a_bulk_load_is_all_or_nothing(client):
    def load(rows, status=tds.LAST):
        client.rows("INSERT BULK loaded (k int, s nvarchar(max))")
        body = tds.bulk_columns(tds.INT_TYPE, b"\xe7\xff\xff" + tds.LATIN1) + b"".join(
            struct.pack("<BBi", 0xD1, 4, k) + tds.chunks(tds.wide(s), 3) for k, s in rows
        )
        return client.ask(tds.BULK_ROWS, body + bytes([tds.DONE]) + bytes(12), status)

    client.rows("CREATE TABLE loaded (k int, s varchar(5))")
    rows = [(k, f"é{k}") for k in range(5000)]
    assert load([(0, "too long"), *rows]).numbers == [8152]
    assert load(rows, tds.LAST | tds.WITHDRAWN).dones[-1][1] == tds.ERROR
    assert load(rows).dones == [(tds.DONE, tds.COUNT, 5000)]
    assert client.rows("SELECT * FROM loaded ORDER BY k") == rows
