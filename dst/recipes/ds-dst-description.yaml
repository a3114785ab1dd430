# DS-DST with a description for each slot, Table 4.
tracker: ds-dst
encoder: google-bert/bert-base-uncased
representation: description
