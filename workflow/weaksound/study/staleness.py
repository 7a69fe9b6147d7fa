"""Having Snakemake judge a job by its record, and never by the dates of its files.

Dates mislead: a copy or a `touch` makes an old file look new, and a result that is dated in the
future hides every later edit. Snakemake 9 has no option that turns them off. Marking every input as
ancient would also keep a job from running after the jobs before it, so two methods are replaced.
"""

import uuid
from pathlib import Path
from typing import Any

CHANGED = str(Path(".snakemake", "settings-code-or-data-changed"))
"""An input of every job. It is an ancient one, unless the job is out of date."""


def ignore_dates() -> None:
    """Let no input but `CHANGED` count as newer than a job's outputs."""
    from snakemake.dag import DAG
    from snakemake.io import _IOFile

    async def is_newer(file: Any, _time: float) -> bool:
        return str(file) == CHANGED and not file.is_ancient

    async def allow_inputs_from_the_future(*_: Any) -> None:
        pass

    _IOFile.is_newer = is_newer
    DAG.check_output_mtime = allow_inputs_from_the_future


def renew_marker() -> None:
    """Give `CHANGED` new contents, since Snakemake passes over a newer file that it has seen."""
    Path(CHANGED).parent.mkdir(exist_ok=True)
    Path(CHANGED).write_text(uuid.uuid4().hex)
