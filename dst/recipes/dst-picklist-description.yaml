# DST-Picklist with a description for each slot, Table 4.
tracker: dst-picklist
encoder: google-bert/bert-base-uncased
representation: description
