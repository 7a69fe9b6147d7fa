"""Joining the page's HTML, style, scripts and data into one file."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

_SHARED = ("parts.js", "spectrogram.js", "sound.js", "viewer.js", "asking.js", "answers.js")
_OFFLINE = ("journal.js", "released.js", "offline.js")
_SERVED = ("browsing.js", "recordings.js", "served.js")


def read_parts(*, served: bool = False) -> list[str]:
    """Return the text of the HTML, of the style and of each script."""
    names = "page.html", "page.css", *_SHARED, *(_SERVED if served else _OFFLINE), "page.js"
    return [files(__package__).joinpath(name).read_text(encoding="utf-8") for name in names]


def render(data: dict[str, Any], *, served: bool = False) -> str:
    """Return the page. Users' text reaches it only as JSON, and no script but its own may run."""
    html, style, *scripts = read_parts(served=served)
    script = "\n".join(['"use strict";', *scripts])
    return Template(html).substitute(
        style=style,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        connections="'self'" if served else "'none'",
        data=json.dumps(data, allow_nan=False).replace("<", "\\u003c"),
    )
