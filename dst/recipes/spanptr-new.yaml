# SpanPtr-New, Table 3. Only the encoder's word vectors are used.
tracker: spanptr-new
encoder: google-bert/bert-base-uncased
