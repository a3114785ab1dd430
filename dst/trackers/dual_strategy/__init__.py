"""DS-DST, DST-Span and DST-Picklist (Zhang et al., "Find or Classify?")."""
