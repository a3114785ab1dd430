# The tagger without the record R, Table 2. Bring the encoder's file.
tracker: tagger
encoder: mt_dnn_large_uncased.pt
epochs: 30
patience: 30
record: false
