"""``weaksound listen``: answer, browse and learn in a browser."""

import argparse

from weaksound.cli.options import between
from weaksound.cli.run import snakemake_command


def listen(arguments: list[str]) -> int:
    """Serve the study until Ctrl-C."""
    parser = argparse.ArgumentParser(
        "weaksound listen",
        description="Serve a study on this computer: its questions, its finds and its recordings.",
        epilog="All other options are those of `weaksound run`, such as --configfile owl.yaml.",
        allow_abbrev=False,
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--port", type=between(0, 65535, int), default=0, metavar="N", help="(default: a free one)"
    )
    options, rest = parser.parse_known_args(arguments)
    from weaksound.server.serving import serve
    from weaksound.study.launch import Launch

    serve(Launch.enter(snakemake_command(rest)), options.port, opens=not options.no_browser)
    return 0
