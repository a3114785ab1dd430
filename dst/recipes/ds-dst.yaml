# DS-DST, Tables 2 to 5. The tracker's defaults are the paper's settings.
tracker: ds-dst
encoder: google-bert/bert-base-uncased
