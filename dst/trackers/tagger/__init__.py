"""The domain-guided tagger (Wang et al., "Dialogue State Tracking with Pretrained Encoder")."""
