"""Send a test message to each address in a file of Apprise URLs, one URL a line.

The exit code is 1 unless every service takes it. docs/messages.md has examples of URLs.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from har_ros.care.messages import read_addresses
from har_ros.care.messages.wording import trial_message
from har_ros.errors import HarError
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")


def run(args: argparse.Namespace) -> None:
    addresses, faults = read_addresses(args.file), []
    with ThreadPoolExecutor(len(addresses)) as pool:
        attempts = [pool.submit(address.send, trial_message()) for address in addresses]
        for address, attempt in zip(addresses, attempts, strict=True):
            try:
                attempt.result()
                print(f"sent to {printable(address.name)}", flush=True)
            except HarError as error:
                faults.append(str(error))
    if faults:
        raise HarError("; ".join(faults))
