import gc
import sys
import threading
import time

from config.supervisor import Supervisor
from core.outbox import broker


def test_no_child_is_forked_while_a_wake_up_holds_a_lock(transactional_db):
    lock, is_held, supervisor = threading.Lock(), threading.Event(), Supervisor()

    def slow_wake_up():
        with lock:
            is_held.set()
            time.sleep(0.5)

    broker.courier().thread.submit(slow_wake_up)
    is_held.wait()
    supervisor.start("child", lambda: sys.exit(lock.locked()))
    gc.unfreeze()
    _, child = supervisor._children["child"]
    child.join()
    assert child.exitcode == 0
