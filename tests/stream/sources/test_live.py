import itertools
import threading

import pytest
from support.rtsp import wait_until

from foveate.sources import live
from foveate.sources.live import LiveSource, Newest


def test_only_the_newest_item_is_kept():
    mailbox = Newest()
    for item in (1, 2, None):
        mailbox.put(item)
    mailbox.close()
    mailbox.put(4)
    assert (list(mailbox), mailbox.dropped) == ([None], 2)


def test_a_burst_does_not_cost_an_idle_reader_its_first_item():
    mailbox, taken = Newest(), []
    reader = threading.Thread(target=taken.extend, args=[mailbox])
    reader.start()
    wait_until(lambda: mailbox._awaited, "the reader to wait")
    with mailbox._changed:  # the reader is slow to wake
        for item in (1, 2, 3):
            mailbox.put(item)
    mailbox.close()
    reader.join()
    assert (taken, mailbox.dropped) == ([1, 3], 1)


def test_every_item_is_taken_in_order_or_counted():
    mailbox = Newest()

    def fill():
        for number in range(20_000):
            mailbox.put(number)
        mailbox.close()

    threading.Thread(target=fill).start()
    taken = list(mailbox)
    assert taken == sorted(set(taken)) and taken[-1] == 19_999
    assert len(taken) + mailbox.dropped == 20_000


class Failing(LiveSource):
    def __init__(self, error):
        self.error = error
        super().__init__("it", None)

    def _connect(self):
        raise self.error

    def _receive(self, connection):
        yield None


def test_retries_back_off_and_each_reason_is_said_once(monkeypatch, caplog):
    pauses, wait = [], threading.Event.wait

    def hurry(event, seconds=None):
        if seconds and seconds >= live.FIRST_RETRY:
            pauses.append(seconds)
            seconds = 0.001
        return wait(event, seconds)

    monkeypatch.setattr(threading.Event, "wait", hurry)
    with Failing(OSError("it is gone")):
        wait_until(lambda: len(pauses) >= 7, "retries")
    assert pauses[:7] == [0.25, 0.5, 1, 2, 4, 4, 4]
    assert caplog.messages == ["it ended. Reconnecting...", "it is gone. Reconnecting..."]


def test_an_error_that_no_retry_can_mend_reaches_the_consumer():
    with Failing(ValueError("too large")) as source, pytest.raises(ValueError, match="too large"):
        list(itertools.islice(source, 1))
