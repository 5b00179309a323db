"""People deciding on comments, from the site or the command line."""
