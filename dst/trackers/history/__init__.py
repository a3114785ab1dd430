"""What the trackers share that read the whole history again at every turn: DS-DST and SpanPtr."""
