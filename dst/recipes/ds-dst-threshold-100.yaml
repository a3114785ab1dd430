# DS-DST with picklists of at most 100 values, Table 5.
tracker: ds-dst
encoder: google-bert/bert-base-uncased
picklist_threshold: 100
