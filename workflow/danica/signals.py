"""The signals that stop a process in good order."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Hold(threading.local):  # only the main thread's matters, as handlers run there
    is_on = False
    has_interrupt = False


_hold = _Hold()


def interrupt_on_signals() -> None:
    """Makes SIGTERM and SIGHUP raise KeyboardInterrupt, so that all is cleaned up as on Ctrl-C."""
    signal.signal(signal.SIGTERM, _interrupt)
    for number, handler in (signal.SIGINT, _interrupt), (signal.SIGHUP, _hang_up):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, handler)


@contextmanager
def interrupt_held() -> Iterator[None]:
    """Puts a first interrupt off to the end of the block. A callback from C could swallow it."""
    _hold.is_on, _hold.has_interrupt = True, False
    try:
        yield
    finally:
        _hold.is_on = False
        if _hold.has_interrupt:
            raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    if not _hold.is_on or _hold.has_interrupt:
        raise KeyboardInterrupt
    _hold.has_interrupt = True


def _hang_up(*_: object) -> None:
    """A terminal that closes may send it twice, and the second must not cut the clean-up short."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    _interrupt()
