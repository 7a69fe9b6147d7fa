"""The server's routes, and who may use them."""

import hmac
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, request
from pydantic import ValidationError

from weaksound.core.errors import InputError
from weaksound.labels.answer_lines import OutdatedEditError
from weaksound.server.desk import REQUESTS, Desk

_LOOPBACK = ["127.0.0.1", "localhost"]
_MOST_BYTES = 5_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(desk: Desk, page: str, secret: str) -> Flask:
    """Serve the page at ``/<secret>/``, and its requests below that."""
    app = Flask(__name__, static_folder=None)
    # Any port will do, since a tunnel may have another. A name that only resolves here will not.
    app.config.update(TRUSTED_HOSTS=_LOOPBACK, MAX_CONTENT_LENGTH=_MOST_BYTES)

    @app.before_request
    def admit() -> None:
        origin = request.headers.get("Origin")
        if origin is not None and urlsplit(origin)[:2] != ("http", request.host):
            abort(403)
        if not hmac.compare_digest(request.path.split("/")[1].encode(), secret.encode()):
            abort(404)

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get(f"/{secret}/")
    def show() -> str:
        return page

    @app.post(f"/{secret}/<any({', '.join(REQUESTS)}):name>")
    def answer(name: str) -> Response | tuple[Response, int]:
        if not isinstance(arguments := request.get_json(), dict):
            abort(400)
        try:
            return jsonify(getattr(desk, name)(**arguments))
        except ValidationError as error:
            return jsonify(error=error.errors()[0]["msg"]), 400
        except (InputError, OSError) as error:
            return jsonify(error=str(error), isOutdated=isinstance(error, OutdatedEditError)), 409

    return app
