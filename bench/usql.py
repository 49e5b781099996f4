"""The U-SQL script for each job."""

from bench.jobs import BATCH, TEXT, Column, Export, Job, Load, Merge, Scripts, Source, Table

OUTPUT = f'TO "/{TEXT}" USING Outputters.Csv();\n'


def declarations(columns: tuple[Column, ...]) -> str:
    return ",\n    ".join(f"{column.name} {column.type}" for column in columns)


def extract(source: Source) -> str:
    files = sorted(source.folder.glob("*.csv"))
    paths = ",\n     ".join(f'"/{source.folder.name}/{file.name}"' for file in files)
    extractor = (
        "Csv(skipFirstNRows : 1)"
        if source.quoting
        else "Text(delimiter : ',', escapeCharacter : 'ŧ', quoting : false, skipFirstNRows : 1)"
    )
    return (
        f"@input = EXTRACT\n    {declarations(source.columns)}\n"
        f"FROM {paths}\nUSING Extractors.{extractor};\n"
    )


def create(table: Table) -> str:
    parts = table.partitioning
    partitioned = f" PARTITIONED BY ({parts.column})" if parts else ""
    scheme = f"HASH ({table.key})" if table.hashed else "ROUND ROBIN"
    script = (
        f"DROP TABLE IF EXISTS {table.name};\n"
        f"CREATE TABLE {table.name} (\n    {declarations(table.columns)},\n"
        f"    INDEX by_key CLUSTERED ({table.key}){partitioned}\n"
        f"    DISTRIBUTED BY {scheme} INTO {table.buckets}\n);\n"
    )
    for value in (*parts.values, parts.stray) if parts else ():
        script += f'ALTER TABLE {table.name} ADD PARTITION ("{value}");\n'
    return script


def load(job: Load) -> str:
    parts = job.table.partitioning
    strays = f' ON INTEGRITY VIOLATION MOVE TO PARTITION ("{parts.stray}")' if parts else ""
    insert = f"INSERT INTO {job.table.name}{strays} SELECT * FROM @input;\n"
    return create(job.table) + extract(job.source) + insert


def scripts(job: Job, timed: str) -> Scripts:
    return Scripts("usql", timed, "" if isinstance(job, Load) else load(job.before))


def export(job: Export) -> str:
    return f"@rows = SELECT * FROM {job.table.name};\nOUTPUT @rows {OUTPUT}"


def merge(job: Merge, query: str) -> str:
    name = job.table.name
    return (
        f"{extract(job.extract)}@merged =\n{query};\nOUTPUT @merged {OUTPUT}"
        f"TRUNCATE TABLE {name};\nINSERT INTO {name} SELECT * FROM @merged;\n"
    )


def merge_by_three_joins(job: Merge) -> str:
    key = job.table.key
    names = [column.name for column in job.extract.columns]
    fresh = ", ".join(f"e.{name}" for name in names)
    fresh += f', (DateTime?) null AS closed_at, "{BATCH}" AS batch'
    closed = ", ".join(f"t.{name}" for name in names)
    closed += ", (DateTime?) DateTime.Now AS closed_at, t.batch"

    def branch(values: str, join: str, where: str = "") -> str:
        return (
            f"    SELECT {values}\n    FROM @input AS e {join} JOIN {job.table.name} AS t"
            f" ON e.{key} == t.{key}{where}"
        )

    branches = [
        branch(fresh, "INNER"),
        branch(fresh, "LEFT OUTER", f"\n    WHERE t.{key} IS NULL"),
        branch(closed, "RIGHT OUTER", f"\n    WHERE e.{key} IS NULL"),
    ]
    return merge(job, "\n    UNION ALL\n".join(branches))


def merge_by_full_join(job: Merge) -> str:
    key = job.table.key
    columns = job.extract.columns
    chosen = "".join(
        f"({c.type}) (listed ? new_{c.name} : old_{c.name}) AS {c.name},\n        " for c in columns
    )
    sides = "".join(
        f"e.{c.name} AS new_{c.name}, t.{c.name} AS old_{c.name},\n            " for c in columns
    )
    return merge(
        job,
        f"    SELECT {chosen}(listed ? null : (DateTime?) DateTime.Now) AS closed_at,\n"
        f'        (listed ? "{BATCH}" : old_batch) AS batch\n'
        f"    FROM (\n        SELECT {sides}t.batch AS old_batch,\n"
        f"            (e.{key} == t.{key} & e.{key} != null) || t.{key} == null AS listed\n"
        f"        FROM @input AS e FULL OUTER JOIN {job.table.name} AS t ON e.{key} == t.{key}\n"
        "    ) AS sides",
    )
