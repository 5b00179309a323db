"""The learned rankers share these features, examples, network and training."""
