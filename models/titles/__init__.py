"""The models of Sehra et al., which compare reports by their titles."""
