"""What src/cluster promises, on the stand-in and on Spark. Each wave has the tasks a, b and c."""

import signal
from pathlib import Path

import pytest

from spark.standalone import is_running, wait_until

ALL_DEALT = sorted(f"{task}{n}" for task in "abc" for n in range(60))


def parcels(lines):
    return sorted(line.split()[-1] for line in lines)


def test_parcels_arrive_by_inflow_sender_and_order(graphs, either):
    everyone = "1:0:a 1:1:b 1:2:c 2:0:{} 3:0:x 3:0:y 3:0:z"
    assert graphs.run(either, "letters", "supplied", "tell<0.0*0.1<1.0*1.0") == [
        "2.0 0 a 0:0:a0 0:0:a3 0:1:b0 0:1:b3 0:2:c0 0:2:c3 " + everyone.format("x"),
        "2.0 1 b 0:0:a1 0:1:b1 0:2:c1 " + everyone.format("y"),
        "2.0 2 c 0:0:a2 0:1:b2 0:2:c2 " + everyone.format("z"),
    ]


def test_a_wave_with_two_readers_runs_once(graphs, either):
    lines = graphs.run(either, "count letters", "forward<0.0", "forward<1.0<0.0*0.1")
    assert len(lines) == 12
    assert len(list(graphs.folder.iterdir())) == 3


def test_a_large_result_comes_in_order(graphs, either):
    expected = [f"0.0 {task} large {n}" for task in range(3) for n in range(40)]
    assert graphs.run(either, "large") == expected


def test_a_large_supply_is_shuffled_or_broadcast_in_pieces(graphs, either):
    lines = graphs.run(either, "supplied large", "forward<0.0", "forward*1.0")
    in_order = [n for task in range(3) for n in range(task, 40, 3)]
    assert lines == [f"2.0 {task} large {n}" for task in range(3) for n in in_order]


def test_an_error_is_not_retried_and_stops_the_graph(graphs, either):
    message = graphs.run(either, "letters", "count fail<0.0", "count tell<1.0", status=1)
    assert message == "division by zero. Wave 1, the note.\n"
    assert 1 <= len(list(graphs.folder.iterdir())) <= 3


def test_what_a_crashed_attempt_sent_is_dropped(graphs, either):
    assert parcels(graphs.run(either, "deal crash-once", "forward<0.0")) == ALL_DEALT
    assert (graphs.folder / "crashed").exists()


def test_a_vertex_that_always_crashes_is_an_error_that_names_the_log(graphs, either):
    message = graphs.run(either, "crash", status=1)
    assert "ended with signal 9" in message
    log = Path(message.split("Spark's log is ")[1].rstrip(".\n"))
    assert "ended with signal 9" in log.read_text()


def test_a_folder_that_workers_do_not_see_is_an_error(graphs, either):
    graphs.folder.rmdir()
    message = graphs.run(either, "tell", status=1)
    assert f"cannot see {graphs.folder}" in message and "shared file system" in message


def test_attempts_of_a_task_that_varies_are_not_mixed(graphs, stand_in):
    losing = {**stand_in, "TARN_SPARK_ARGS": "--lose --twice"}
    assert parcels(graphs.run(losing, "deal", "forward<0.0")) == ALL_DEALT


@pytest.mark.spark
def test_a_vertex_gets_the_share_that_spark_gives_its_task(graphs, real):
    assert graphs.run(real, "share")[0] == "0.0 0 1 768"


@pytest.mark.spark
def test_an_interrupt_stops_the_vertices_before_the_command_ends(graphs, real):
    command = graphs.start(real, "stall")
    wait_until(graphs.stalled, "a vertex runs")
    command.send_signal(signal.SIGINT)
    assert command.communicate() == ("", "interrupted. \n")
    assert not any(map(is_running, graphs.stalled()))
