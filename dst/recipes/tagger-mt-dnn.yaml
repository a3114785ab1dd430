# The tagger on MT-DNN, Tables 1 and 2. Bring the encoder's file.
tracker: tagger
encoder: mt_dnn_large_uncased.pt
epochs: 30
patience: 30
