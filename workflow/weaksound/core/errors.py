"""The one exception that users are meant to see."""


class InputError(Exception):
    """A setting or a file is at fault. The message names it, the cause and the fix."""


def some_of(faults: list[str], most: int = 200) -> str:
    """Return faults for the end of a message, each on a line of its own."""
    rest = [f"and {len(faults) - most} more"] * (len(faults) > most)
    return "".join(f"\n  {fault}" for fault in faults[:most] + rest)
