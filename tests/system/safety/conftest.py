import tempfile
from pathlib import Path

import pytest

from trial import FULL_SIZE, Trial
from trial_jobs import JOBS

QUICK = ("U-SQL job", "SWITCH", "LOAD INTO", "vacuum")
CHOSEN = [job for job in JOBS if FULL_SIZE or job.name in QUICK]


@pytest.fixture(scope="module", params=CHOSEN, ids=lambda job: job.name.replace(" ", "_"))
def trial(request, tarn):
    """A job, run by the tarn that has the fault back end. Thousands of lakes go best in memory."""
    program = tarn.with_name("faulty-tarn")
    if not program.is_file():
        pytest.fail(f"{program} is not built", pytrace=False)
    with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as root:
        yield Trial(program, Path(root), request.param)
