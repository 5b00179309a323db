"""From a suggestion to the text of a comment."""
