"""Having Snakemake judge a job by its record, and never by the dates of its files.

Dates mislead: a copy or a `touch` makes an old file look new, and a result that is dated in the
future hides every later edit. Snakemake 9 has no option that turns them off. Marking every input as
ancient would also keep a job from running after the jobs before it, so two methods are replaced.
"""

import inspect
import uuid
from pathlib import Path
from typing import Any

from weaksound.core.errors import InputError

CHANGED = str(Path(".snakemake", "settings-code-or-data-changed"))
"""An input of every job. It is an ancient one, unless the job is out of date."""


def ignore_dates() -> None:
    """Let no input but `CHANGED` count as newer than a job's outputs."""
    import snakemake.dag
    import snakemake.io

    file_class: Any = getattr(snakemake.io, "_IOFile", None)
    can_be_replaced = inspect.iscoroutinefunction(getattr(file_class, "is_newer", None))
    if not can_be_replaced or not hasattr(file_class, "is_ancient"):
        # To go on would keep results that are out of date, without a word.
        raise InputError(
            f"Snakemake {snakemake.__version__} does not let weaksound say which jobs are out of "
            "date; upgrade weaksound, or pip install 'snakemake==9.27.*'"
        )

    async def is_newer(file: Any, _time: float) -> bool:
        return str(file) == CHANGED and not file.is_ancient

    async def allow_inputs_from_the_future(*_: Any) -> None:
        pass

    file_class.is_newer = is_newer
    # Without this one, the worst is Snakemake's own error about a file from the future.
    dag_class: Any = getattr(snakemake.dag, "DAG", None)
    if inspect.iscoroutinefunction(getattr(dag_class, "check_output_mtime", None)):
        dag_class.check_output_mtime = allow_inputs_from_the_future


def renew_marker() -> None:
    """Give `CHANGED` new contents, since Snakemake passes over a newer file that it has seen."""
    Path(CHANGED).parent.mkdir(exist_ok=True)
    Path(CHANGED).write_text(uuid.uuid4().hex)
