"""The setting that says which column of a table holds what."""

from weaksound.core.section import Listed, Section, Text


class Columns(Section):
    """Which columns of a corpus's tables hold what, where their names do not say."""

    file: Text | None = None
    tags: Listed[Text] = []
    label: Text | None = None
    onset: Text | None = None
    offset: Text | None = None
    duration: Text | None = None
    present: Text | None = None
    group: Text | None = None
    fold: Text | None = None
    ignore: Listed[Text] = []

    def named(self) -> list[tuple[str, str]]:
        """Return each column that is named, after its role."""
        lists = {role: given if isinstance(given, list) else [given] for role, given in self}
        return [(role, name) for role, names in lists.items() for name in names if name]
