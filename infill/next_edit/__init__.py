"""The edit that follows from the last ones.

history.py keeps what the user changed. Each module of finders/ turns such edits into rules, and a rule
finds places. ranking.py weighs the evidence for each place, judging.py asks the parser and the model about
the best, and prediction.py leads through these steps.
"""

from infill.next_edit.history import History, Recent, is_saved
from infill.next_edit.offer import NextEdit
from infill.next_edit.prediction import Buffer, missed, predict

__all__ = ["Buffer", "History", "NextEdit", "Recent", "is_saved", "missed", "predict"]
