"""Other engines' ways to read and change a Delta table."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

SPARK_JARS = Path(__file__).parents[2] / "build/spark-jars"

# A column, a comparison from `operator`, and a value. Engines use it to skip files.
Filter = tuple[str, Callable[[Any, Any], Any], pa.Scalar]


class Polars:
    def read(self, table: Path, where: Filter | None = None) -> pa.Table:
        rows = pl.scan_delta(str(table))
        if where:
            column, compare, value = where
            constant = pl.lit(value.as_py(), rows.collect_schema()[column])
            rows = rows.filter(compare(pl.col(column), constant))
        return rows.collect().to_arrow()


class DeltaRs:
    def read(self, table: Path, where: Filter | None = None) -> pa.Table:
        condition = where[1](pc.field(where[0]), where[2]) if where else None
        return DeltaTable(table).to_pyarrow_dataset().to_table(filter=condition)

    def append(self, table: Path, rows: pa.Table, partition_by: str | None = None) -> None:
        write_deltalake(table, rows, mode="append", partition_by=partition_by)

    def delete(self, table: Path, condition: str) -> None:
        DeltaTable(table).delete(condition)

    def compact(self, table: Path) -> None:
        DeltaTable(table).optimize.compact()

    def checkpoint(self, table: Path) -> None:
        DeltaTable(table).create_checkpoint()


class Spark:
    def __init__(self, scratch: Path) -> None:
        from pyspark.sql import SparkSession

        self.scratch = scratch
        settings = {
            "spark.master": "local[2]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraClassPath": f"{SPARK_JARS}/*",
            # Short queries finish before compiling or replanning them pays for itself.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms1g",
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
            "spark.sql.adaptive.enabled": "false",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.sql.session.timeZone": "UTC",
            # Otherwise filters pass through a calendar that lacks ten days of October 1582.
            "spark.sql.datetime.java8API.enabled": "true",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.warehouse.dir": str(scratch / "warehouse"),
            "spark.databricks.delta.snapshotPartitions": "1",
        }
        self.session = SparkSession.builder.config(map=settings).getOrCreate()

    def read(self, table: Path, where: Filter | None = None) -> pa.Table:
        from pyspark.sql.functions import lit

        rows = self.session.read.format("delta").load(str(table))
        if where:
            column, compare, value = where
            constant = lit(str(value.as_py())).cast(rows.schema[column].dataType)
            rows = rows.filter(compare(rows[column], constant))
        return rows.toArrow()

    def append(self, table: Path, rows: pa.Table, partition_by: str | None = None) -> None:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            pq.write_table(rows, f"{folder}/rows.parquet")
            frame = self.session.read.parquet(folder)
            frame.write.save(str(table), "delta", "append", partition_by)

    def delete(self, table: Path, condition: str) -> None:
        self.session.sql(f"DELETE FROM delta.`{table}` WHERE {condition}")

    def compact(self, table: Path) -> None:
        self.session.sql(f"OPTIMIZE delta.`{table}`")

    def checkpoint(self, table: Path) -> None:
        logs = self.session._jvm.org.apache.spark.sql.delta.DeltaLog
        logs.forTable(self.session._jsparkSession, str(table)).checkpoint()


def remove_commits_before_checkpoint(table: Path) -> int:
    """Does what log retention does in time, and returns the number of commits removed."""
    log = table / "_delta_log"
    latest = max(int(file.name[:20]) for file in log.glob("*.checkpoint*.parquet"))
    older = [file for file in log.glob("*.json") if int(file.name[:20]) < latest]
    for file in older:
        file.unlink()
    return len(older)
