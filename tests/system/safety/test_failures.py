"""Whatever fails, and whenever, a job leaves the lake wholly before or wholly after."""

import random
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from disk import Disk, outline, put_image, read_trace, take_image
from trial import AFTER, FULL_SIZE, some
from trial_jobs import JOBS, sql

# As tests/unit/fault_backend.h numbers them.
ONCE, LANDED, CRASH, FULL = range(4)
MODE_NAMES = {ONCE: "error", LANDED: "error_after_landing", FULL: "no_space"}
NEED_ROOM = {"create", "write", "make_folder", "link", "spill"}
CHANGE = NEED_ROOM | {"move", "remove", "sync"}
KILLS = 1000
PAGE = 4096


def report(trial, what, verdicts):
    print(f"\n{trial.job.name}: {what}: {len(verdicts)}, {dict(Counter(verdicts))}")


def traced(trial, disk, command, mode=ONCE, call=0):
    done = trial.run(command, FAULT_MODE=mode, FAULT_CALL=call, FAULT_TRACE=trial.trace)
    calls = read_trace(trial.trace)
    for each in calls if disk else ():
        disk.replay(each)
    return done, calls


def fresh_disk(trial):
    put_image(trial.start, trial.root)
    return Disk(trial.root, trial.start)


def calls_of_job(trial):
    put_image(trial.start, trial.root)
    return traced(trial, None, trial.job.command)[1]


def numbers_of(calls, names):
    return [number for number, call in enumerate(calls, 1) if not names or call.name in names]


def power_cuts(disk, calls):
    """The distinct images that a cut after any of the calls may leave."""
    chance = random.Random(1)
    images = {}
    for call in calls:
        if disk.replay(call):
            images |= {outline(image): image for image in disk.after_power_cuts(chance)}
    return list(images.values())


@pytest.mark.parametrize(
    ("mode", "names"),
    [(ONCE, None), (LANDED, CHANGE), (FULL, NEED_ROOM)],
    ids=MODE_NAMES.values(),
)
def test_each_call_fails(trial, mode, names):
    verdicts = []
    for number in some(numbers_of(calls_of_job(trial), names), 1, mode):
        disk = fresh_disk(trial)
        done, _ = traced(trial, disk, trial.job.command, mode, number)
        verdicts.append(trial.judge_run(done, take_image(trial.root)))
        if not done.returncode:
            assert trial.judge(disk.only_synced()) == AFTER
    report(trial, f"calls failed as {MODE_NAMES[mode]}", verdicts)


def test_the_power_is_cut_after_each_call(trial):
    calls = calls_of_job(trial)
    disk, end = Disk(trial.root, trial.start), take_image(trial.root)
    images = power_cuts(disk, calls)
    assert outline(disk.as_it_stands()) == outline(end), "the model has lost track"
    assert trial.judge(disk.only_synced()) == AFTER
    report(trial, "images after a power cut", [trial.judge(image) for image in some(images, 2)])


def test_what_follows_a_crash_survives_a_power_cut(trial):
    """The system's cache outlives a process, so the next one finds names that may yet be lost."""
    verdicts = []
    for number in some(numbers_of(calls_of_job(trial), {"sync", "move"}), 1):
        disk = fresh_disk(trial)
        traced(trial, disk, trial.job.command, CRASH, number)
        crashed = disk.as_it_stands()
        verdict = trial.judge(crashed)
        put_image(crashed, trial.root)
        following = sql("CREATE DATABASE later") if verdict == AFTER else trial.job.command
        done, calls = traced(trial, None, following)
        assert done.returncode == 0, done.stderr
        for call in calls:
            if disk.replay(call) and call.name == "sync" and verdict == AFTER and FULL_SIZE:
                trial.judge(disk.only_synced())
        assert trial.judge(disk.only_synced()) == AFTER, number
        verdicts.append(verdict)
    report(trial, "crashes before a power cut", verdicts)


def start_job(trial):
    put_image(trial.start, trial.root)
    arguments = trial.arguments(trial.job.command)
    return subprocess.Popen(
        arguments, env=trial.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def test_the_job_is_killed(trial):
    """Most of a small job's time goes to starting, so two kills in three wait for a first write."""
    chance, verdicts = random.Random(2), []
    wanted = -(-KILLS // len(JOBS)) if FULL_SIZE else 1
    seconds = {True: 0.01, False: 0.1}
    while len(verdicts) < wanted:
        waits = chance.random() < 2 / 3
        trial.trace.write_text("")
        trial.environment["FAULT_TRACE"] = str(trial.trace)
        job = start_job(trial)
        del trial.environment["FAULT_TRACE"]
        with trial.trace.open() as trace:
            while waits and job.poll() is None and "move 1" not in trace.read():
                time.sleep(0.0001)
        time.sleep(chance.random() * seconds[waits])
        job.kill()
        killed = job.wait() < 0
        seconds[waits] *= 1.05 if killed else 0.8
        if killed:
            verdicts.append(trial.judge(take_image(trial.root)))
    report(trial, "kills", verdicts)


# Runs a command on a copy of the folder $1, with room for $2 more pages. The result goes to $3.
ON_SMALL_DISK = f"""
set -e; root=$1 pages=$2 result=$3; shift 3
cp -a "$root" "$result.start"; mount -t tmpfs tmpfs "$root"; cp -a "$result.start/." "$root"
rm -r "$result.start"; echo > "$root/lake.ballast"
used=$(df --output=used -B1 "$root" | tail -1)
mount -o remount,size=$((used + pages * {PAGE})) "$root"
set +e; "$@"; status=$?
rm "$root/lake.ballast"; cp -a "$root" "$result"; exit $status
"""


def test_the_disk_is_full(trial, tmp_path):
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", tmp_path]).returncode:
        pytest.skip("this user cannot mount a file system of its own")
    verdicts = []
    for pages in range(1000) if FULL_SIZE else [2]:
        put_image(trial.start, trial.root)
        result = Path(tmp_path, str(pages))
        prefix = ["unshare", "-rm", "sh", "-c", ON_SMALL_DISK, "sh", trial.root, str(pages), result]
        done = trial.run(trial.job.command, prefix)
        verdicts.append(trial.judge_run(done, take_image(result)))
        if not done.returncode and "warning" not in done.stderr:
            break
        assert "No space left" in done.stderr
    report(trial, "sizes of a full disk", verdicts)
