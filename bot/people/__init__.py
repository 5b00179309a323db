"""The people page shows who is suggested, and lets triagers declare absences and owners."""
