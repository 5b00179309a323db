"""When a change is merged, this task ranks the open reports that it may have fixed without saying so."""
