import pytest

from cilab.errors import GraderError
from cilab.sandbox.limits import LimitReached, Stopwatch, Usage


def seconds_until(error, share_of_cpu, wants_cpu):
    """How long a child with a limit of 10 s lasts."""
    stopwatch = Stopwatch(10)
    with pytest.raises(error):
        for look in range(1, 10_000):
            stopwatch.add(0.25, Usage(cpu_seconds=look * 0.25 * share_of_cpu, wants_cpu=wants_cpu))
    return look * 0.25


def test_sleeping_and_computing_count_in_full():
    assert seconds_until(LimitReached, 0, wants_cpu=False) == 10.25
    assert seconds_until(LimitReached, 1, wants_cpu=True) == 10.25
    assert seconds_until(LimitReached, 4, wants_cpu=True) == 10.25


def test_queueing_for_a_busy_processor_does_not_count():
    assert seconds_until(LimitReached, 0.25, wants_cpu=True) == 40.25


def test_a_machine_that_gives_almost_no_time_is_at_fault():
    assert seconds_until(GraderError, 0.01, wants_cpu=True) == 150.25
