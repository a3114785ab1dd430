"""SpanPtr (Xu and Hu) and SpanPtr-New, the recurrent baselines of the DS-DST paper."""
