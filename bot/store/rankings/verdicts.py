"""This module states, once and in SQL, how a row of `outcomes` counts. Every page, export and figure uses it."""

VERDICTS = {
    "accepted": "(hit and not prompted)",
    "missed": "(not hit and not prompted)",
    "open": "(hit is null and not prompted)",
    "prompted": "prompted",
}
"""Exactly one condition holds. An outcome is prompted if a triager made it from the inbox, having seen the guess."""

VERDICT = f"""case {" ".join(f"when {condition} then '{name}'" for name, condition in VERDICTS.items())} end"""
"""This expression gives the name of the condition that holds."""

COUNTED_RANK = "iif(prompted, null, reciprocal_rank)"
"""MRR is the mean of this expression."""
