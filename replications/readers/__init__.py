"""A user's file to a checked DataFrame.

The reader settles layout, and never meaning. Where two readings would give different answers, it
raises `core.DataError`, naming the cause and the option that settles it.

A frame is indexed by row, numbered as in a spreadsheet. Its `attrs["notes"]` say how the file was
read, and `attrs["missing"]` counts the rows that were left out for a missing value.

A file passes through these modules in turn:

1. `files` turns it into a `text.Text` for each separator, or for each sheet of `workbooks`.
2. `layout` picks one, and from its first rows finds the `header` and each `column`.
3. `linkage`, `genemap` or `measurements` says which columns play which roles.
4. `table` reads those columns in full, by the rules in `cells`, and leaves out the `summaries`.
"""

from replications.readers.genemap import pairs
from replications.readers.layout import Options
from replications.readers.linkage import crosses
from replications.readers.measurements import observations

__all__ = ["Options", "crosses", "observations", "pairs"]
