"""The benchmark's tables and their data: a freight carrier's shipments, claims and accounts."""

from dataclasses import dataclass, replace

from bench.generate import compress, generate
from bench.jobs import (
    FIRST_RUN,
    Column,
    Dimension,
    Load,
    Lookups,
    Merge,
    Partitioning,
    Replace,
    Snapshot,
    Source,
    Table,
    Upsert,
)


@dataclass(frozen=True)
class Shape:
    shuffled: bool = True
    width: str = "usual"  # Or narrow, or wide.
    strings: str = "usual"  # Or unique, or repeated.
    null_percent: int = 0
    skewed: bool = False
    files: int = 1


SHAPES = {
    "usual": Shape(),
    "sorted": Shape(shuffled=False),
    "narrow": Shape(width="narrow"),
    "wide": Shape(width="wide"),
    "unique": Shape(strings="unique"),
    "repeated": Shape(strings="repeated"),
    "nulls": Shape(null_percent=40),
    "skew": Shape(skewed=True),
    "files": Shape(files=200),
}

MONTHS = Partitioning("month", tuple(f"2025{month:02}" for month in range(1, 13)), "999999")
PROSE = (
    "The pallet arrived with its wrap torn, and two cartons were wet through. "
    'The driver wrote "left at gate 4", but nobody signed for it.\n'
    "Die Lieferung kam drei Tage zu spät, die Kühlkette war unterbrochen. "
    "Le colis a été déposé chez un voisin, très abîmé; merci de rappeler. "
    "荷物は届きましたが、箱の角がつぶれていました。"
    "We weighed it again at the depot: 412 kg, not the 380 kg on the waybill.\r\n"
    "Посылка пришла вовремя, но без накладной. "
    'Seal number 77120 was intact, so the "shortage" must be a packing mistake 📦. '
    "Please credit the surcharge, or send a replacement before the end of the month. "
)
# Some names share their first UTF-8 byte with the merge scripts' escape character.
GIVEN_NAMES = "Ada Bruno Chen Dagny Emeka Farah Goran Hana Imre Jun Kavya Łucja Mateo Noor Zoë"
NAME_STARTS = "Ander Berg Castel Dahl Eriks Fontan Gold Hart Ivan Jans Kowal Lind Mül Nov Śliw"
NAME_ENDS = "son sen berg ini ez ova ski mann ley ford ström ier wood ton ić"


def one_of(salt: int, words: str) -> str:
    return f"one_of(i, {salt}, {words.split()})"


def reshape(columns: list[Column], shape: Shape, fixed: set[str]) -> tuple[Column, ...]:
    """Applies a shape to every column but the `fixed` ones."""
    free = [column for column in columns if column.name not in fixed]
    if shape.width == "narrow":
        columns = [c for c in columns if c.name in fixed or c in free[::6]]
    if shape.width == "wide":
        columns = columns + [replace(c, name=f"{c.name}_{n}") for n in (2, 3) for c in free]

    def vary(salt: int, column: Column) -> Column:
        recipe = column.recipe
        if column.name in fixed:
            return column
        if column.type == "string" and shape.strings == "unique":
            return replace(column, recipe=f"{recipe} || hex(pick(i, {salt}, 1099511627776))")
        if column.type == "string" and shape.strings == "repeated":
            return replace(column, recipe=f"list_transform([i % 50], lambda i: {recipe})[1]")
        if column.type != "string" and shape.null_percent:
            recipe = f"CASE WHEN pick(i, {salt}, 100) >= {shape.null_percent} THEN {recipe} END"
            return Column(column.name, column.plain_type + "?", recipe)
        return column

    return tuple(vary(salt, column) for salt, column in enumerate(columns, 500))


def shipment_columns(rows: int, shape: Shape) -> list[Column]:
    draw = "skewed" if shape.skewed else "pick"
    day = f"{draw}(i, 1, 369)" if shape.shuffled else f"i * 369 // {rows}"
    booked = f"(TIMESTAMP '2025-01-01' + to_days(({day})::INTEGER))"
    service = "pick(i, 2, 400)"
    pieces = "(1 + skewed(i, 3, 8))"
    rate = f"(20000 + pick({service}, 4, 30000000))"
    charge = f"({rate} * {pieces})"
    rebate = "(skewed(i, 5, 5) * 500)"

    def later(days: int) -> str:
        return f"({booked} + INTERVAL {days} DAY)"

    def day_number(time: str) -> str:
        return f"year({time}) * 10000 + month({time}) * 100 + day({time})"

    return [
        Column("service_id", "int", f"100 + {service}"),
        Column("booked_day", "int", day_number(booked)),
        Column("promised_day", "int", day_number(later(9))),
        Column("collected_day", "int", day_number(later(2))),
        Column("shipper_id", "int", f"10000 + {draw}(i, 6, 200000)"),
        Column("contract_id", "int", "1 + skewed(i, 7, 16)"),
        Column("currency_id", "int", "1 + skewed(i, 8, 100)"),
        Column("depot_id", "int", "1 + pick(i, 9, 12)"),
        Column("waybill", "string", "'WB' || (4000000 + i // 3)"),
        Column("waybill_line", "int", "1 + i % 3"),
        Column("amendment", "int", "1 + skewed(i, 10, 3)"),
        Column("pieces", "int", pieces),
        Column("rate", "decimal", f"money({rate})"),
        Column("gross_charge", "decimal", f"money({charge})"),
        Column("rebate_share", "decimal", f"money({rebate})"),
        Column("rebate", "decimal", f"money({charge} * {rebate} // 10000)"),
        Column("piece_cost", "decimal", f"money({rate} * 6 // 10)"),
        Column("cost", "decimal", f"money({charge} * 6 // 10)"),
        Column("net_charge", "decimal", f"money({charge} * (10000 - {rebate}) // 10000)"),
        Column("duty", "decimal", f"money({charge} * 8 // 100)"),
        Column("fuel_surcharge", "decimal", "money(pick(i, 11, 900000))"),
        Column("seal", "string", "hex(4096 + pick(i, 12, 61440)) || '-' || hex(pick(i, 13, 4096))"),
        Column("reference", "string", "'REF' || (100000 + pick(i, 14, 50000))"),
        Column("booked_at", "DateTime", booked),
        Column("promised_at", "DateTime", later(9)),
        Column("collected_at", "DateTime", f"{later(2)} + to_minutes(pick(i, 15, 1440))"),
        Column("month", "string", f"(year({booked}) * 100 + month({booked}))::VARCHAR"),
    ]


def shipments(rows: int, shape: Shape) -> Load:
    """27 mixed columns for a partitioned, hashed and clustered table. 1% of rows are strays."""
    shaped = reshape(shipment_columns(rows, shape), shape, {"shipper_id", "month"})
    source = generate("shipments", shaped, rows, shuffled=shape.shuffled, files=shape.files)
    table = Table("Shipments", shaped, "shipper_id", hashed=True, buckets=25, partitioning=MONTHS)
    return Load(source, table)


def facts(rows: int, shape: Shape) -> Load:
    """The shipments as a warehouse keeps them: with a key, and with smaller decimals."""
    columns = [Column("shipment_id", "int", "i")] + [
        replace(column, type="amount") if column.type == "decimal" else column
        for column in shipment_columns(rows, shape)
        if column.name != "month"
    ]
    shaped = reshape(columns, shape, {"shipment_id", "booked_day", "amendment"})
    source = generate("facts", shaped, rows, shuffled=shape.shuffled, files=shape.files)
    return Load(source, Table("Facts", shaped, "shipment_id", hashed=True, buckets=0))


def packed_facts(rows: int, shape: Shape) -> Load:
    plain = facts(rows, shape)
    return Load(compress(plain.source), replace(plain.table, hashed=False))


def amended(before: Load, rows: int, keep: str) -> Source:
    columns = tuple(
        replace(column, recipe="9") if column.name == "amendment" else column
        for column in before.table.columns
    )
    return generate("amended", columns, rows, shuffled=True, keep=keep)


def corrections(rows: int, shape: Shape) -> Upsert:
    """1% of the facts: four fifths on random keys, and the rest new."""
    before = facts(rows, shape)
    keep = f"i >= {rows} OR pick(i, 16, 1000) < 8"
    return Upsert(before, amended(before, rows + rows // 500, keep))


def facts_with_lookups(rows: int, shape: Shape, *, keyed: bool) -> Lookups:
    """Four dimensions, of which the largest lacks 0.5% of its members."""
    plain = facts(rows, replace(shape, null_percent=0, width="usual"))
    ranges = {
        "shipper_id": (10000, 199000),
        "service_id": (100, 400),
        "currency_id": (1, 100),
        "depot_id": (1, 12),
    }
    dimensions = []
    for column, (first, count) in ranges.items():
        columns = (
            Column("sk", "long", "i + 1"),
            Column("id", "int", f"i + {first}"),
            Column("name", "string", f"{one_of(1, NAME_STARTS)} || i"),
        )
        dimensions.append(Dimension(generate(column, columns, count, shuffled=False), column))
    numbers = tuple(Column(dimension.number, "long") for dimension in dimensions)
    table = replace(plain.table, columns=plain.table.columns + numbers, hashed=keyed)
    return Lookups(plain.source, table, tuple(dimensions), keyed)


def reloaded_week(rows: int, shape: Shape) -> Replace:
    """One of 48 partitions, four to a month."""
    before = facts(rows, shape)
    starts = tuple(20250000 + 100 * month + day for month in range(1, 13) for day in (1, 9, 16, 24))
    day = next(column for column in before.table.columns if column.name == "booked_day")
    partition = 22
    keep = f"{day.recipe} BETWEEN {starts[partition - 1]} AND {starts[partition] - 1}"
    return Replace(before, amended(before, rows, keep), day.name, starts[1:], partition)


def claims(rows: int, shape: Shape) -> Load:
    """Free text with quotes, line ends and several alphabets, for a plain table."""

    def prose(salt: int, least: int, most: int) -> str:
        draw = "skewed" if shape.skewed else "pick"
        length = f"{least} + {draw}(i, {salt + 1}, {most - least})"
        return f"substring('{PROSE * 2}', 1 + pick(i, {salt}, {len(PROSE)}), {length})"

    columns = [
        Column("claim_id", "int", "i"),
        Column("story", "string", f"{prose(1, 20, 200)} || ' #' || i || ' ' || {prose(3, 0, 200)}"),
        Column("subject", "string", prose(5, 10, 50)),
        Column(
            "claimant", "string", f"{one_of(7, NAME_STARTS)} || ', ' || {one_of(8, GIVEN_NAMES)}"
        ),
        Column("filed_at", "DateTime", "TIMESTAMP '2025-01-01' + to_seconds(pick(i, 9, 31536000))"),
        Column("weight_kg", "double", "pick(i, 10, 2000000) / 1000"),
        Column("parcel_id", "long", "pick(i, 11, 1000000000000)"),
    ]
    shaped = reshape(columns, shape, {"claim_id"})
    source = generate("claims", shaped, rows, shuffled=shape.shuffled, files=shape.files)
    return Load(source, Table("Claims", shaped, "claim_id", hashed=False, buckets=2))


def account_columns(shape: Shape, changed_percent: int) -> tuple[Column, ...]:
    given = one_of(1, GIVEN_NAMES)
    family = f"{one_of(2, NAME_STARTS)} || {one_of(3, NAME_ENDS)}"
    changed = f"pick(i, 4, 100) < {changed_percent}"
    tier = f"CASE WHEN {changed} THEN 'trial' ELSE {one_of(5, 'basic plus pro fleet')} END"
    listed = [
        Column("account_id", "int", "i"),
        Column("tier", "string", tier),
        Column("mailbox", "string", f"lower({given}) || '.' || i || '@example.com'"),
        Column("given_name", "string", given),
        Column("family_name", "string", family),
    ]
    return reshape(listed, shape, {"account_id"})


def accounts(rows: int, shape: Shape) -> Merge:
    """A table and its next full extract, in which 2% of rows are new, 2% gone and 5% changed."""
    stamps = (Column("closed_at", "DateTime?", "NULL"), Column("batch", "string", "'first'"))
    stored = account_columns(shape, 0) + stamps
    first = generate("accounts", stored, rows, shuffled=False, keep="pick(i, 6, 50) <> 0")
    second = generate(
        "extract",
        account_columns(shape, 5),
        rows,
        shuffled=shape.shuffled,
        keep="pick(i, 6, 50) <> 1",
        quoting=False,
        files=shape.files,
    )
    table = Table("Accounts", stored, "account_id", hashed=True, buckets=2)
    return Merge(Load(first, table), second)


def account_history(rows: int, shape: Shape) -> Snapshot:
    """A type 2 table and its next full extract: 2% of rows changed, 0.1% new and 0.1% gone."""
    stored = (
        *account_columns(shape, 0),
        Column("valid_from", "DateTime", f"TIMESTAMP '{FIRST_RUN}'"),
        Column("valid_to", "DateTime?", "NULL"),
        Column("is_current", "bool", "true"),
    )
    first = generate("history", stored, rows, shuffled=False, keep="pick(i, 6, 1000) <> 0")
    second = generate(
        "snapshot",
        account_columns(shape, 2),
        rows,
        shuffled=shape.shuffled,
        keep="pick(i, 6, 1000) <> 1",
        files=shape.files,
    )
    table = Table("Accounts", stored, "account_id", hashed=True, buckets=0)
    return Snapshot(Load(first, table), second)
