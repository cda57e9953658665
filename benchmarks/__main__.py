"""`python -m benchmarks [NAME…]`. With no name it runs all of them, in about fifty minutes."""

import sys
import tempfile
from pathlib import Path

from benchmarks import comparing, hosting, playing, reading

EVERY = (
    reading.parse,
    reading.length,
    playing.poll,
    playing.calls,
    playing.books,
    playing.opening,
    playing.start,
    playing.simulate,
    comparing.commands,
    comparing.read,
    comparing.wars,
    comparing.latency,
    comparing.threads,
    reading.archive,
    hosting.host,
    comparing.tests,
)

if __name__ == "__main__":
    named = {benchmark.__name__: benchmark for benchmark in EVERY}
    if unknown := set(sys.argv[1:]) - set(named):
        sys.exit(f"there is no benchmark {unknown.pop()}; there are {', '.join(named)}")
    for name in sys.argv[1:] or named:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for figure in named[name](Path(folder)):
                print(figure, flush=True)
