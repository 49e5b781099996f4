"""A shop's lake, and the jobs whose reports the tests open. Each job runs once."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

MONTHS = [f"m{month:02}" for month in range(1, 13)]
# Half of all orders are customer 0's, and no order is in the last partition.
ORDERS = [(0 if n % 2 else n % 499, MONTHS[n % 97 % 12], n % 50) for n in range(6000)]

CREATE = f"""
CREATE TABLE Orders (customer int, month string, units int, INDEX i CLUSTERED (customer)
    PARTITIONED BY (month) DISTRIBUTED BY HASH (customer) INTO 8);
ALTER TABLE Orders ADD {", ".join(f'PARTITION ("{name}")' for name in [*MONTHS, "none"])};
@orders = EXTRACT customer int, month string, units int FROM "/orders.csv" USING Extractors.Csv();
INSERT INTO Orders ON INTEGRITY VIOLATION IGNORE SELECT * FROM @orders;
"""

BY_MONTH = """@totals =
    SELECT month, SUM(units) AS units
    FROM Orders {}
    GROUP BY month;
OUTPUT @totals TO "/totals.csv" USING Outputters.Csv();
"""

BY_REGION = """// Units in each region.
@customers = EXTRACT id int, region string
    FROM "/customers.csv" USING Extractors.Csv();

@totals =
    SELECT c.region, SUM(o.units) AS units
    FROM Orders AS o
    JOIN @customers AS c ON o.customer == c.id
    GROUP BY c.region;

OUTPUT @totals TO "/regions.csv" USING Outputters.Csv();
"""

BRANCH = """
@picked{0} = SELECT customer, units FROM Orders WHERE month == "m{0:02}";
@joined{0} = SELECT c.region, p.units FROM @picked{0} AS p
    JOIN @customers AS c ON p.customer == c.id;
@summed{0} = SELECT region, SUM(units) AS units FROM @joined{0} GROUP BY region;
OUTPUT @summed{0} TO "/month{0}.csv" USING Outputters.Csv();
"""

NIGHTLY = """CREATE TABLE Stock (sku int, units int) WITH (DISTRIBUTION = HASH (sku));
INSERT INTO Stock VALUES (1, 5), (2, 0);
GO
SELECT month, COUNT(*) AS orders FROM Orders GROUP BY month;
UPDATE Stock SET units = units + 1 WHERE sku = 1;
SELECT sku FROM Stocks;
"""


@dataclass
class Report:
    page: Path
    record_path: Path

    @property
    def record(self):
        return json.loads(self.record_path.read_text())

    @property
    def job(self):
        return self.record["jobs"][-1]

    def stage(self, kind):
        return next(stage for stage in self.job["stages"] if stage["kind"] == kind)


class Shop:
    def __init__(self, lake):
        self.lake = lake
        lake.write("/orders.csv", "".join(f"{c},{m},{u}\n" for c, m, u in ORDERS))
        lake.write("/customers.csv", "".join(f"{n},region {n % 5}\n" for n in range(499)))
        lake.usql(CREATE)

    def run(self, name, text, status=0):
        script = self.lake.folder / name
        script.write_text(text)
        report = Report(script.with_suffix(".html"), script.with_suffix(".json"))
        files = ["--stats", report.record_path, "--report", report.page]
        self.lake.run("run", script, *files, status=status)
        return report

    def draw(self, name, *records):
        """The page that `tarn report` makes of these records."""
        paths = [self.lake.folder / f"{name}{index}.json" for index in range(len(records))]
        for path, record in zip(paths, records, strict=True):
            path.write_text(json.dumps(record))
        page = self.lake.folder / f"{name}.html"
        self.lake.run("report", *paths, "--report", page)
        return page

    @cached_property
    def year(self):
        return self.run("year.usql", BY_MONTH.format(""))

    @cached_property
    def quarter(self):
        return self.run("quarter.usql", BY_MONTH.format('WHERE month IN ("m01", "m02", "m03")'))

    @cached_property
    def regions(self):
        return self.run("regions.usql", BY_REGION)

    @cached_property
    def large(self):
        branches = "".join(BRANCH.format(month) for month in range(1, 13))
        return self.run("large.usql", BY_REGION + branches)

    @cached_property
    def nightly(self):
        return self.run("nightly.sql", NIGHTLY, status=1)
