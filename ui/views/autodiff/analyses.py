"""What this view asks of the engine. No Qt here: it runs in the analyst's thread."""

from ...analyst import Analysis

ANALYSES: tuple[Analysis, ...] = ()
