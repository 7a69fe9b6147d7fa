"""How far a limit may move before the job that obeyed it has to run again."""

from typing import TypeAlias

Leeway: TypeAlias = dict[str, tuple[float, float]]
"""For each limit, from what value and up to what value a job would have done the same."""
