"""Joining the page's HTML, style, script and data into one file."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

PARTS = ("page.html", "page.css", "table.js", "answers.js", "storage.js", "player.js", "page.js")


def read_parts() -> list[str]:
    """Return the text of each of `PARTS`."""
    return [files(__package__).joinpath(name).read_text(encoding="utf-8") for name in PARTS]


def render(data: dict[str, Any]) -> str:
    """Return the page. Users' text reaches it only as JSON, and no script but its own may run."""
    html, style, *scripts = read_parts()
    script = "\n".join(['"use strict";', *scripts])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    text = json.dumps(data, allow_nan=False).replace("<", "\\u003c")
    return Template(html).substitute(style=style, script=script, script_digest=digest, data=text)
