# DST-Picklist with a question for each slot, Table 4.
tracker: dst-picklist
encoder: google-bert/bert-base-uncased
representation: question
