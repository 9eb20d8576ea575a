"""`indexer explore` in a process of its own, and a workspace for it."""

import json
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from tests.query.support import SHOP

MARKUP = "<img src=x onerror=alert(1)>"
FILES = SHOP | {
    "web/views.py": """
        from flask import Flask

        from shop.service import checkout
        from web import forms

        app = Flask(__name__)


        @app.post("/checkout")
        def pay():
            return checkout(forms.cart())
        """,
    "web/forms.py": """
        from shop import Cart
        from web import views


        def cart():
            return Cart()
        """,
    "odd/readings.py": """
        def convert(): ...


        def label():
            return "été 😀", convert()


        class Gauge:
            @property
            def level(self):
                return 1

            @level.setter
            def level(self, value):
                convert()
        """,
    "odd/bells.py": """
        class Bell:
            def ring(self): ...


        def ring_both(thing):
            Bell().ring()
            thing.ring()
        """,
    f"odd/{MARKUP}.py": f"""
        def markup():
            "</script>{MARKUP}\u202e"
        """,
    "native/scale.h": "namespace units { double scale(double x); }\n",
    "native/scale.cc": """
        #include "scale.h"
        namespace units {
        int scale(int x) { return x; }
        double scale(double x) { return x; }
        int whole() { return scale(1); }
        double part() { const char* unit = "µm²"; return scale(0.5); }
        }
        """,
    "native/dial.h": "namespace units { struct Dial { ~Dial() {} void turn(); }; }\n",
    "native/dial.cc": """
        #include "dial.h"
        namespace units {
        void Dial::turn() { Dial spare; }
        struct Motor {
          struct Runner {};
          void Run(int speed, int seconds, bool is_reversed, const char* reason) {}
        };
        }
        """,
    "secret.txt": "not source",
}


class Server:
    def __init__(self, root, *arguments):
        self.root = root
        command = [sys.executable, "-m", "indexer", "explore", "-C", root]
        self.process = subprocess.Popen(
            [*command, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.first_line = self.process.stdout.readline().rstrip()
        self.url = self.first_line.partition("#")[0]

    def request(self, path, method="GET", **headers):
        """The status, headers and body. A relative path goes under the token."""
        url = urlsplit(self.url)
        connection = HTTPConnection(url.netloc, timeout=60)
        try:
            connection.request(method, path if path[:1] == "/" else url.path + path, None, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()
        finally:
            connection.close()

    def ask(self, question, status=200, **parameters):
        answered, _, body = self.request(f"api/{question}?{urlencode(parameters)}")
        assert answered == status, body
        return json.loads(body)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition(pulse := self.ask("pulse")):
            assert time.monotonic() < deadline, pulse
            time.sleep(0.05)

    def save(self, path, text):
        """Write a file, and return once the index has it."""
        version = self.ask("pulse")["version"]
        # At one stroke, or the new version could be that of an empty file.
        draft = self.root / "draft.tmp"
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.root / path)
        self.wait_until(lambda pulse: pulse["version"] != version and not pulse["stage"])

    def stop(self):
        """As Ctrl-C does. Return the exit code, and what it printed as an error."""
        self.process.send_signal(signal.SIGINT)
        complaints = self.process.communicate(timeout=60)[1]
        return self.process.returncode, complaints
