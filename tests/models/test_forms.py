"""The parts of a form that its reporter left empty."""

import pytest

from models.domain.reports import Report
from models.text.forms import empty_parts, is_unfilled

ISSUE_FORM = """### What happened?

{}

### Code to reproduce it:

```python

```

### Ledgerly version

_No response_

### Additional context

_No response_

### Checks

- [x] I have searched for this
"""
TEMPLATE = """<!-- Please search first.

### Version -->
**Describe the bug**\r
{}\r

**To Reproduce**
Steps to reproduce the behavior:
1. Go to '...'
2. See error

**Your data** <!-- optional -->
<!-- Paste a sheet here. -->

**Screenshots**
If applicable, add screenshots to help explain your problem.

**Desktop:**
 - OS: [e.g. iOS]
 - Version [e.g. 22]
"""
GUIDED = "User Agent: Mozilla/5.0\n\nSteps to reproduce:\n\n{}\n\n\nActual results:\n\n\nExpected results:\n\n"


def report(body):
    return Report(1, 0, "It hangs", body)


@pytest.mark.parametrize(
    ("form", "empty"),
    [
        (ISSUE_FORM, ["Code to reproduce it", "Ledgerly version"]),
        (TEMPLATE, ["To Reproduce", "Your data", "OS", "Version"]),
        (GUIDED, ["Actual results", "Expected results"]),
    ],
    ids=["issue form", "template", "guided"],
)
def test_empty_parts_are_named_and_a_form_with_any_answer_is_filled(form, empty):
    answered = report(form.format("The grid hangs."))
    assert (empty_parts(answered), is_unfilled(answered)) == (empty, False)
    assert is_unfilled(report(form.format("")))


@pytest.mark.parametrize(
    "body",
    [
        "",
        "It hangs.\n\n**Thanks**",
        pytest.param(f"-{' ' * 19_000}x", id="many spaces"),
        "## Steps to reproduce\n\n### On Linux\n\nOpen it.",
        "### Problem\n\n### Summary\n\nIt hangs.",
        "### Version: 2.1\n### System: Linux",
        "### Steps to reproduce\n\n```sh\n# expected behaviour\n# version\n```",
        "Actual results: it hangs\nExpected results: it sorts",
        "- Version:\n  2.1\n- OS:\n```\nLinux\n```",
        "### Expected behaviour\n\nNo response",
        "### Steps to reproduce\n\n![](https://example.org/steps.png)",
    ],
)
def test_a_reporters_own_layout_has_no_empty_part(body):
    assert (empty_parts(report(body)), is_unfilled(report(body))) == ([], False)
