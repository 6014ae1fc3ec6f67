"""Python loads this into every process of a fault test. It gives them the test's clock, and holds one in mid-work."""

import json
import os
import sys
import threading
import time
import traceback
from pathlib import Path


def follow_clock(path):
    """The file says how far the wall clock and the monotonic one are from the machine's."""
    import time_machine

    monotonic, offsets_s = time.monotonic, [0, 0]
    traveller = time_machine.travel(time.time()).start()
    time.monotonic = lambda: monotonic() + offsets_s[1]

    def adjust():
        if (stated := json.loads(path.read_text())) != offsets_s:
            traveller.move_to(time_machine.escape_hatch.time.time() + stated[0])
            time.time()  # it ticks from the first reading
            offsets_s[:] = stated

    def follow():
        while True:
            time.sleep(0.1)
            adjust()

    adjust()
    threading.Thread(target=follow, daemon=True).start()


def hold_at(function, steps):
    """Stops for good at that step within `function`. A step is a write, a commit, a rename or a step of training."""
    import sqlalchemy as sa

    turn, taken, hooks = threading.Lock(), [], []

    def callers():
        return [frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe())]

    def step(what):
        if function in callers():
            with turn:
                taken.append(what)
                if len(taken) == steps:
                    Path("held.json").write_text(json.dumps({"step": what, "callers": callers()}) + "\n")
                    threading.Event().wait()

    @sa.event.listens_for(sa.Engine, "after_cursor_execute")
    def executed(connection, cursor, statement, *_):
        if not hooks and function in callers() and (optimisers := sys.modules.get("torch.optim.optimizer")):
            hooks.append(optimisers.register_optimizer_step_post_hook(lambda *_: step("training")))
        if statement.split()[0] in ("CREATE", "INSERT", "UPDATE", "DELETE"):
            step(" ".join(statement.split()[:6]))

    sa.event.listen(sa.Engine, "commit", lambda _: step("commit"))
    sys.addaudithook(lambda event, details: event == "os.rename" and "models" in str(details[1]) and step("rename"))


if "resource_tracker" not in " ".join(sys.orig_argv):
    os.nice = lambda _: 0  # on a busy machine, training would starve
    while "--multiprocessing-fork" in sys.orig_argv and Path("gate").exists():
        time.sleep(0.05)
    follow_clock(Path(os.environ["FAULT_CLOCK"]))
    if hold := os.environ.get("FAULT_HOLD"):
        hold_at(*json.loads(hold))
