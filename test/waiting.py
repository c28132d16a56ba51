import time

DEADLINE_S = 90


def wait_until(condition, timeout_s=DEADLINE_S):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout_s} s in vain"
        time.sleep(0.02)
    return value
