# DST-Span, Tables 2, 3 and 5.
tracker: dst-span
encoder: google-bert/bert-base-uncased
