"""Long work in a process of its own, so that the page answers at once meanwhile."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from har_ros.errors import HarError

Send = Callable[[Any], None]


class Job:
    """Runs `work(send, *arguments)`. On another thread, `receive` gets all that it sends."""

    def __init__(
        self, work: Callable[..., None], arguments: tuple, receive: Send, end: Callable[[str], None]
    ) -> None:
        """`end` then gets the reason for a failure, or "", unless the job was stopped."""
        environment = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._child: Any = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment,
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self._is_stopped = False
        assert self._child.stdin
        pickle.dump((work, arguments), self._child.stdin)
        self._child.stdin.flush()
        self._listener = threading.Thread(target=self._listen, args=(receive, end), daemon=True)
        self._listener.start()

    def stop(self) -> None:
        self._is_stopped = True
        self._child.kill()
        self._listener.join()

    def _listen(self, receive: Send, end: Callable[[str], None]) -> None:
        problem = ""
        with self._child:
            with suppress(EOFError, pickle.UnpicklingError):
                while not isinstance(message := pickle.load(self._child.stdout), HarError):
                    receive(message)
                problem = str(message)
            if code := self._child.wait():
                problem = problem or f"its process ended with code {code}; see the terminal"
        if not self._is_stopped:
            end(problem)


def _main() -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    work, arguments = pickle.load(sys.stdin.buffer)

    def send(message: object) -> None:
        pickle.dump(message, output)
        output.flush()

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        work(send, *arguments)
    except (HarError, OSError) as error:
        send(HarError(str(error)))


if __name__ == "__main__":
    _main()
