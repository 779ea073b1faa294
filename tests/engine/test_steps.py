import threading

import pytest

from engine.steps import Scheduler, in_turn


def job(name, pauses, log):
    try:
        for _ in range(pauses):
            log.append(name)
            yield
    except GeneratorExit:
        log.append(f"{name} closed")
        raise
    if name == "bad":
        raise ValueError(name)
    return name


def drain(scheduler):
    while len(scheduler):
        scheduler.step()


def test_a_long_job_holds_up_no_other_and_the_width_is_kept():
    scheduler, log = Scheduler(2), []
    long, short, last = (
        scheduler.submit(lambda _, each=each: job(*each, log)) for each in [("a", 50), ("b", 2), ("c", 1)]
    )
    while not last.done():
        scheduler.step()
    assert "".join(log).startswith("ababac") and (short.result(), long.done()) == ("b", False)


def test_a_cancelled_job_is_told_and_closed_and_one_that_waits_never_begins():
    scheduler, log, stops = Scheduler(1), [], []
    running = scheduler.submit(lambda stop: stops.append(stop) or job("a", 9, log))
    waiting = scheduler.submit(lambda _: job("b", 9, log))
    last = scheduler.submit(lambda _: job("c", 1, log))
    scheduler.step()
    assert not stops[0]()
    running.cancel()
    waiting.cancel()
    assert stops[0]() and len(scheduler) == 1
    drain(scheduler)
    assert (log, last.result()) == (["a", "a closed", "c"], "c")


def test_a_failure_belongs_to_its_own_job():
    scheduler = Scheduler(2)
    thread = threading.Thread(target=scheduler.serve)
    thread.start()
    try:
        bad, good = (scheduler.submit(lambda _, name=name: job(name, 3, [])) for name in ("bad", "good"))
        assert (type(bad.exception(60)), good.result(60)) == (ValueError, "good")
    finally:
        scheduler.close()
        thread.join()


def test_results_come_in_order_and_reading_stops_behind_a_slow_job():
    def jobs():
        yield job("slow", 100, log)
        for number in range(50):
            read.append(number)
            yield job(number, 1, log)
        raise OSError

    log, read = [], []
    results = in_turn(jobs(), 2)
    assert (next(results), len(read)) == ("slow", 7)
    assert [next(results) for _ in range(50)] == list(range(50))
    with pytest.raises(OSError):
        next(results)
