# DST-Picklist, Tables 2 and 4.
tracker: dst-picklist
encoder: google-bert/bert-base-uncased
