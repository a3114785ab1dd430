# DS-DST with a question for each slot, Table 4.
tracker: ds-dst
encoder: google-bert/bert-base-uncased
representation: question
