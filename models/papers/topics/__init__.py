"""This package holds the topic models of Atzberger, Schneider et al."""
