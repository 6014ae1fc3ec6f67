"""The system's Firefox over WebDriver BiDi, since Playwright drives only a build of its own."""

import json
import subprocess

from websocket import create_connection

from tests.mysql_server import free_port, wait_for

ENTER = "\ue007"
PREFERENCES = {"network.dns.disabled": True, "browser.startup.page": 0}  # without names it calls nobody outside


class Firefox:
    """One tab. `faults` gathers its scripts' errors."""

    def __init__(self, executable, profile):
        self.faults, self._commands, self._port = [], 0, free_port()
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
        (profile / "user.js").write_text("".join(lines))
        options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", str(self._port)]
        self._process = subprocess.Popen([executable, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._ready = profile / "WebDriverBiDiServer.json"

    def connect(self):
        wait_for(self._ready.exists, "Firefox")
        self._socket = create_connection(f"ws://127.0.0.1:{self._port}/session", timeout=120, suppress_origin=True)
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def close(self):
        self._process.terminate()
        self._process.wait()

    def send(self, method, **params):
        self._commands += 1
        self._socket.send(json.dumps({"id": self._commands, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != self._commands:
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        answer = self.send("script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def find(self, selector, text=""):
        """Waits for the first such element that holds the text, and scrolls to it."""
        expression = f"""(() => {{
          const all = [...document.querySelectorAll({json.dumps(selector)})];
          const found = all.find((element) => element.textContent.includes({json.dumps(text)}));
          found?.scrollIntoView({{ block: "center" }});
          return found;
        }})()"""
        return wait_for(lambda: self.evaluate(expression).get("sharedId"), f"{selector} {text}", 60)

    def press(self, selector, text="", keys=ENTER):
        """By keyboard, since a chart that is drawn meanwhile would move the element from under a pointer."""
        element = {"sharedId": self.find(selector, text)}
        focus = {"functionDeclaration": "element => element.focus()", "arguments": [element], "awaitPromise": False}
        self.send("script.callFunction", target={"context": self.tab}, **focus)
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("input.performActions", context=self.tab, actions=[{"type": "key", "id": "keys", "actions": strokes}])
