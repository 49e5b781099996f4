"""Each job as Spark SQL on Delta tables, in the ways that might be fastest."""

from pathlib import Path

from bench.jobs import BATCH, NOW, TABLE, TEXT, Load, Merge, Source, Table

JARS = f"{Path('build/spark-jars').absolute()}/*"


def settings(cores: int, source: Source) -> dict[str, str]:
    """One task for each core in every stage, as scheduling more gains nothing here."""
    return {
        "spark.driver.extraClassPath": JARS,
        "spark.executor.extraClassPath": JARS,
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": str(cores),
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.files.maxPartitionBytes": str(source.size_bytes // cores + (4 << 20)),
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.inMemoryColumnarStorage.compressed": "false",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    }


def read_source(source: Source) -> str:
    """Naming the times' format is several times faster than having it tried."""
    columns = ", ".join(
        f"{c.name} {c.sql_type.replace('VARCHAR', 'STRING')}" for c in source.columns
    )
    path, quote = source.folder.absolute(), '"' if source.quoting else ""
    return (
        f"CREATE OR REPLACE TEMP VIEW source ({columns}) USING csv OPTIONS (path '{path}',"
        f" header true, mode 'FAILFAST', quote '{quote}', timestampFormat 'yyyy-MM-dd HH:mm:ss')"
    )


def bucket(table: Table) -> str:
    return f"pmod(hash({table.key}), {table.buckets})"


def load(job: Load, out: Path) -> dict[str, list[str]]:
    table, parts = job.table, job.table.partitioning
    assert parts
    routed = (
        f"SELECT * EXCEPT ({parts.column}), if({parts.column} IN {parts.values}, {parts.column},"
        f" '{parts.stray}') AS {parts.column} FROM source"
    )
    create = f"CREATE TABLE delta.`{out / TABLE}` USING delta PARTITIONED BY ({parts.column}) AS"
    order = f"SORT BY {parts.column}, {bucket(table)}, {table.key}"
    ways = {"shuffled": f"DISTRIBUTE BY {bucket(table)}", "sorted in place": ""}
    return {
        name: [read_source(job.source), f"{create} SELECT * FROM ({routed}) {how} {order}"]
        for name, how in ways.items()
    }


def merge(job: Merge, out: Path) -> dict[str, list[str]]:
    """The table in `out` holds the rows from before. The text is a folder, with a file a task."""
    key, table = job.table.key, f"delta.`{out / TABLE}`"
    listed = f"e.{key} IS NOT NULL"
    chosen = ", ".join(
        f"if({listed}, e.{c.name}, t.{c.name}) AS {c.name}" for c in job.extract.columns
    )

    def merged(hint: str) -> str:
        return (
            f"SELECT /*+ {hint}(t) */ {chosen},"
            f" if({listed}, NULL, TIMESTAMP '{NOW}') AS closed_at,"
            f" if({listed}, '{BATCH}', t.batch) AS batch"
            f" FROM source e FULL JOIN {table} t ON e.{key} = t.{key}"
        )

    def store(rows: str) -> str:
        return f"INSERT OVERWRITE {table} SELECT * FROM {rows} SORT BY {key}"

    def text(rows: str) -> str:
        return (
            f"INSERT OVERWRITE DIRECTORY '{out / TEXT}' USING csv"
            f" OPTIONS (timestampFormat 'yyyy-MM-dd HH:mm:ss') SELECT * FROM {rows}"
        )

    source, cache = read_source(job.extract), f"CACHE LAZY TABLE merged AS {merged('SHUFFLE_HASH')}"
    return {
        "hash join": [source, store(f"({merged('SHUFFLE_HASH')})"), text(table)],
        "sort join": [source, store(f"({merged('MERGE')})"), text(table)],
        "cached": [source, cache, text("merged"), store("merged"), "DROP VIEW merged"],
    }


def store_before(job: Merge, folder: Path) -> list[str]:
    rows = f"SELECT * FROM source DISTRIBUTE BY {job.table.key} SORT BY {job.table.key}"
    return [read_source(job.before.source), f"CREATE TABLE delta.`{folder}` USING delta AS {rows}"]
