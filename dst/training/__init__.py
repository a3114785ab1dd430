"""All of training that needs neither Ray nor DeepSpeed."""
