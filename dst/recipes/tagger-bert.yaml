# The tagger on BERT-Large, Table 1.
tracker: tagger
encoder: google-bert/bert-large-uncased
epochs: 30
patience: 30
