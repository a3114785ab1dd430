"""The one scorer, and the report that explains a tracker's mistakes."""
