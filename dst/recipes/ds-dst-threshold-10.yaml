# DS-DST with picklists of at most 10 values, Table 5.
tracker: ds-dst
encoder: google-bert/bert-base-uncased
picklist_threshold: 10
