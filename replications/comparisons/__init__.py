"""The report's closing chapter: six questions that set the papers against each other.

Every simulation uses numpy's RandomState, whose stream is frozen, so that its results are the same
under any version.
"""

QUESTIONS = ("efficiency", "freedom", "parting", "moments", "shortcut", "divisor")
