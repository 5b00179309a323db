"""These tables hold what people decided, and what is written to the tracker."""
