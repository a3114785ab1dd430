"""The default tracker: it encodes each turn once, and chooses per prediction how to get a value."""
