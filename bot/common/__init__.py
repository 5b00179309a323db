"""What every part uses: errors, logs, progress and scratch files."""
