# SpanPtr, Tables 2 and 3. Only the encoder's word vectors are used.
tracker: spanptr
encoder: google-bert/bert-base-uncased
