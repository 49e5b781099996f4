"""Random chains of LINQ's streaming methods against Python's iterators, which are as lazy."""

import random
from itertools import dropwhile, islice, takewhile

# Each has `{n}` for a number and `k` for the row's own. Division by zero is the error to avoid.
STAGES = {
    "Select(x => x + k)": lambda xs, n, k: (x + k for x in xs),
    "Select((x, i) => (x + i) % 50)": lambda xs, n, k: ((x + i) % 50 for i, x in enumerate(xs)),
    "Select(x => 100 / x)": lambda xs, n, k: (100 // x for x in xs),
    "Where(x => x % 4 != {n})": lambda xs, n, k: (x for x in xs if x % 4 != n),
    "Where(x => 100 / x > {n})": lambda xs, n, k: (x for x in xs if 100 // x > n),
    "Skip({n})": lambda xs, n, k: islice(xs, n, None),
    "Take(k)": lambda xs, n, k: islice(xs, k),
    "Take(3000)": lambda xs, n, k: islice(xs, 3000),
    "SkipWhile(x => 100 / x < 4)": lambda xs, n, k: dropwhile(lambda x: 100 // x < 4, xs),
    "TakeWhile(x => 100 / x > {n})": lambda xs, n, k: takewhile(lambda x: 100 // x > n, xs),
}


def expected(chain, numbers, k):
    for text, n in chain:
        numbers = STAGES[text](numbers, n, k)
    try:
        return " ".join(map(str, numbers))
    except ZeroDivisionError:
        return None


def test_only_the_elements_that_csharp_comes_to_can_fail(lake):
    rng = random.Random(5)
    sizes = [rng.randrange(30) for _ in range(300)] + [2048, 5000]
    rng.shuffle(sizes)
    rows = [([rng.randrange(50) for _ in range(size)], rng.randrange(4)) for size in sizes]
    chains = [
        [(rng.choice(list(STAGES)), rng.randrange(4)) for _ in range(rng.randint(1, 4))]
        for _ in range(40)
    ]
    wanted = [[expected(chain, *row) for chain in chains] for row in rows]
    # A flag for each chain keeps it from the rows in which it must fail.
    lines = [
        f"{id},{' '.join(map(str, numbers))},{k},{''.join('01'[w is not None] for w in wanted[id])}"
        for id, (numbers, k) in enumerate(rows)
    ]
    lake.write("/in.csv", "\n".join(lines))

    def script(columns):
        return f"""@t = EXTRACT id int, s string, k int, fits string
                FROM "/in.csv" USING Extractors.Csv();
            @r = SELECT id, {columns} FROM @t;
            OUTPUT @r TO "/out.csv" ORDER BY id USING Outputters.Csv(quoting: false);"""

    def joined(chain):
        source = "s.Split(new[] { ' ' }, StringSplitOptions.RemoveEmptyEntries).Select(int.Parse)"
        return f'String.Join(" ", {source}.{".".join(text.format(n=n) for text, n in chain)})'

    guarded = (f"fits[{i}] == '1' ? {joined(c)} : \"-\" AS c{i}" for i, c in enumerate(chains))
    lake.usql(script(", ".join(guarded)))
    found = [line.split(",")[1:] for line in lake.file("/out.csv").read_text().splitlines()]
    assert found == [["-" if w is None else w for w in row] for row in wanted]
    failing = [c for i, c in enumerate(chains) if any(row[i] is None for row in wanted)]
    for chain in failing[:8]:
        assert "zero" in lake.usql_error(script(f"{joined(chain)} AS c"))
