"""Importing the large libraries quickly."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Keeps the garbage collector away from what is loaded meanwhile, which lives as long as the process.

    Going through all of it takes a tenth of a second or more: many times during the imports, now and then in the
    middle of a request, and again at the exit.
    """
    modules = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        gc.enable()
