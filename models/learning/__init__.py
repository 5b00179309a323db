"""What the two learned rankers share: named features, kept examples, and the network that scores a shortlist."""
