"""The edit that follows from the last ones.

history.py keeps what the user changed. Each module of finders/ turns such edits into rules, and a rule
finds places. ranking.py weighs the evidence for each place, safety.py says what no offer may do, and
writing.py has the model write where no rule can. prediction.py leads through these steps for an editor, and
review.py for a whole set of edits. codebase.py follows a name from one file to its definition in another.
"""

from infill.next_edit.history import History, Recent, is_saved
from infill.next_edit.moment import Diagnostic
from infill.next_edit.offer import NextEdit
from infill.next_edit.prediction import Buffer, predict
from infill.next_edit.review import missed

__all__ = ["Buffer", "Diagnostic", "History", "NextEdit", "Recent", "is_saved", "missed", "predict"]
