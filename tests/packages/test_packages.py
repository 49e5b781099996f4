"""Each kind of installation runs the main job, outside the checkout and not as root."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def build(*command, cwd=ROOT):
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def unpack_deb(folder):
    (package,) = (ROOT / "build").glob("tarn_*.deb")
    build("dpkg-deb", "--extract", package, folder)
    needs = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert {"libc6", "libisal2", "libedit2"} < set(re.findall(r"lib[\w.+-]+", needs))
    return folder / "usr"


def unpack_tarball(folder):
    (archive,) = (ROOT / "build").glob("tarn-*.tar.gz")
    build("tar", "--extract", "--file", archive, "--directory", folder)
    (tree,) = folder.iterdir()
    loaded = subprocess.check_output(["ldd", tree / "bin/tarn"], text=True)
    assert f"libisal.so.2 => {tree}/" in loaded
    assert (tree / "share/doc/tarn/licences/libisal2").stat().st_size
    return tree.rename(folder / "moved")


def install(folder):
    build("make", "install", f"PREFIX={folder}/local")
    return folder / "local"


def install_from_a_clone(folder):
    if not os.environ.get("BUILD_A_CLONE"):
        pytest.skip("it builds everything again: make packages BUILD_A_CLONE=1")
    build("git", "clone", "--quiet", ROOT.as_uri(), folder / "clone")
    build("make", "install", f"PREFIX={folder}/local", cwd=folder / "clone")
    shutil.rmtree(folder / "clone")
    return folder / "local"


@pytest.fixture(scope="module", params=[unpack_deb, unpack_tarball, install, install_from_a_clone])
def prefix(request):
    with tempfile.TemporaryDirectory() as folder:
        tree = request.param(Path(folder))
        Path(folder).chmod(0o755)
        yield tree


@pytest.fixture
def user(prefix):
    """Runs a shell command as a user with an empty home, and gives what it printed."""
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o777)
        environment = {
            "HOME": home,
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
            "EXAMPLES": f"{prefix}/share/doc/tarn/examples",
        }
        yield lambda command: subprocess.check_output(
            ["bash", "-ec", command], cwd=home, env=environment, text=True, **NOBODY
        )


def test_the_main_job(prefix, user):
    assert str(ROOT) not in user("ldd $(command -v tarn)")
    printed = user("""
        mkdir incoming
        seq -f %g,North,Quay,M1,flat 0 100 >incoming/register-1.csv
        seq -f %g,North,Quay,M1,flat 10 130 >incoming/register-2.csv
        tarn run $EXAMPLES/demo/create.usql
        for day in 1 2; do
            tarn run $EXAMPLES/demo/merge-register.usql --set day=$day --report job.html
        done
        tarn sql 'SELECT COUNT(*) AS meters, COUNT(retired_at) AS retired FROM Water.dbo.Meters'
        grep -c dagre job.html; man tarn | head -1""").splitlines()
    assert printed[1] == "130,10" and printed[2] != "0" and "TARN(1)" in printed[3]
    for name in ["duckdb", "dagre"]:
        assert "Permission is hereby" in (prefix / "share/doc/tarn/licences" / name).read_text()


def test_the_demo_prints_one_line_for_each_job():
    printed = subprocess.check_output(["make", "demo"], cwd=ROOT, text=True)
    jobs = re.findall(r"^  (\w+) +([\d,]+) rows read +([\d,]+) written  [\d.]+ s$", printed, re.M)
    assert [job[0] for job in jobs] == ["Monday", "Tuesday", "Wednesday", "2025", "Summer"]
    assert jobs[3][1:] == ("3,000,000", "3,000,000")
    assert "\n  It opened 3 of the 13 partitions" in printed


def test_the_library_example(user):
    printed = user(r"""
        printf 'meter,litres\n2,5\n1,20\n2,6\n3,1\n' >readings.csv
        cc $EXAMPLES/library/totals.c $(pkg-config --cflags --libs tarn) -o totals
        ./totals . 10""")
    assert printed == "meter 1: 20 litres\nmeter 2: 11 litres\n"


def test_pyarrow_reads_every_type(prefix, tmp_path):
    library = prefix / "lib/libtarn.so"
    names = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    declared = re.findall(r"\b(tarn_\w+)\(", (prefix / "include/tarn.h").read_text())
    assert set(names.split()[2::3]) == set(declared)
    build(sys.executable, Path(__file__).with_name("read_with_pyarrow.py"), library, tmp_path)
