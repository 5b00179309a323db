"""These phrases describe Ledgerly, an invented spreadsheet. Each tuple holds ways of saying one thing."""

PRODUCT = "Ledgerly"

FEATURES = {
    "Export": [
        ("PDF export", "exporting to PDF", "saving as a PDF"),
        ("CSV export", "exporting to CSV", "saving as comma-separated text"),
        ("print preview", "the preview before printing", "previewing pages"),
        ("XLSX export", "saving as an Excel workbook", "exporting to XLSX"),
    ],
    "Formulas": [
        ("recalculation", "recalculating the sheet", "the formula engine"),
        ("VLOOKUP", "the lookup function", "looking up a value with VLOOKUP"),
        ("autofill", "dragging the fill handle", "filling a series"),
        ("the formula bar", "editing a formula", "formula autocomplete"),
    ],
    "Charts": [
        ("the pie chart", "drawing a pie chart", "pie slices"),
        ("the chart legend", "legend placement", "moving the legend"),
        ("axis labels", "labelling an axis", "the axis editor"),
        ("the trend line", "adding a trend line", "regression line fitting"),
    ],
    "Sync": [
        ("cloud sync", "syncing with the server", "uploading changes"),
        ("sign-in", "logging in", "the login dialog"),
        ("version history", "restoring an old version", "browsing revisions"),
        ("sharing", "inviting a collaborator", "the share link"),
    ],
    "Grid": [
        ("scrolling", "scrolling the grid", "the scroll bar"),
        ("sorting", "sorting a column", "the sort dialog"),
        ("pasting", "paste from the clipboard", "copy and paste"),
        ("undo", "undoing an edit", "the undo stack"),
    ],
}

SYMPTOMS = [
    ("crashes", "makes the app quit", "closes the window with an error"),
    ("hangs", "freezes", "never finishes"),
    ("is very slow", "takes minutes", "lags badly"),
    ("loses data", "drops some values", "leaves cells empty"),
    ("shows garbled text", "displays wrong characters", "prints question marks"),
    ("ignores my settings", "forgets the options", "resets to defaults"),
    ("uses gigabytes of memory", "leaks memory", "runs out of RAM"),
]

TRIGGERS = [
    ("with merged cells", "when cells are merged", "if the range has a merged cell"),
    ("with hidden rows", "when rows are hidden", "if a filter hides rows"),
    ("on very large sheets", "with a million rows", "in huge workbooks"),
    ("in dark mode", "with the dark theme", "when the theme is dark"),
    ("in right-to-left layouts", "with Arabic text", "when the sheet is right-to-left"),
    ("while offline", "without a network", "when the connection drops"),
    ("on protected sheets", "when the sheet is locked", "with password protection"),
    ("with dates before 1900", "for very old dates", "when a date is in the 1800s"),
    ("on a second monitor", "with two displays", "on an external screen"),
    ("after waking from sleep", "following a suspend", "once the laptop resumes"),
    ("with emoji in cells", "when a cell holds an emoji", "if the text has emoji"),
]

LABELS = ["crash", "hang", "performance", "data-loss", "text", "settings", "performance"]
"""Each symptom has one label."""
TRIGGER_LABELS = {"in dark mode": "theme", "in right-to-left layouts": "i18n", "while offline": "offline"}

NEEDS_INFO = "needs-info"

EXCHANGES = [
    (
        "Thanks for the report. Could you attach a sheet that shows this?",
        "I have sent a sample file. To see it:\n\n1. Open `sample.ldg`.\n2. Go to the second tab.\n3. Do as above.",
    ),
    ("I can reproduce this. Is it the same in today's build?", "Yes, it is the same in today's build."),
    (
        "Does it also happen with add-ons turned off? You can start without them:\n\n```sh\nledgerly --safe-mode\n```",
        "I tried `--safe-mode`, and nothing changed.",
    ),
]
"""Each pair is a developer's question and the reporter's answer."""
LATE_ANSWER = """Thanks for looking at this. I have just tried again:

- It is the same in Ledgerly 4.6, with a fresh profile.
- It also happens in a new workbook, and with `--safe-mode`."""
"""A reporter writes this to any question from a triager."""

CLOSING_ANSWERS = {
    "fixed": [
        "This is fixed, and will be in the next release. Thanks for the report.",
        "Fixed: we kept a cached value for too long. Until the next release, **File → Reload** gets around it.",
        "The fix has landed, with a test. You can try it today:\n\n```sh\nledgerly update --channel nightly\n```",
    ],
    "other": [
        "I could not reproduce this on any of our machines. Please write again if you find a sheet that shows it.",
        "This comes from an add-on and not from Ledgerly itself, so please tell its author.",
        "Mending this would change how older workbooks open, so we will leave it as it is. Sorry.",
    ],
    "duplicate": ["This is the same as #{original}.", "Thanks. We are following this in #{original}."],
}

REMARKS = [
    "It worked in the previous release.",
    "This happens every time.",
    "I can send a sample file if that helps.",
    "A colleague sees the same on her machine.",
    "Restarting does not help.",
    "It happens about one time in three.",
    "This blocks our month-end report.",
    "I have tried a fresh profile.",
]

DEMO_REMARKS = ["I first noticed it this week.", *REMARKS[1:]]
"""None of these speaks of a regression, so that few reports in the demo's inbox look urgent."""

FORM = """### What happened?
{what}

### Anything else we should know?
{remark}

### Version
Ledgerly {version} on {system}
{trace}"""

SYSTEMS = ["Windows 11", "macOS 15", "Ubuntu 24.04", "Fedora 41"]

STORM = [
    ("Crash right after opening my laptop", "I lifted the lid and the window was gone."),
    ("App quits when the sync icon starts spinning", "The icon turns for a second, then everything closes."),
    ("Lost an hour of edits to an unexpected error", "An error box appeared and took my workbook with it."),
    ("Shared budget will not open since the update", "It loads halfway and then the app exits."),
]
"""These titles and descriptions all report one crash."""
STORM_TRACE = """
java.lang.IllegalStateException: lease renewed after its journal was sealed
  at ledgerly.sync.JournalLease.renew(JournalLease.java:214)
  at ledgerly.sync.DeltaUploader.resumePending(DeltaUploader.java:88)
  at ledgerly.sync.ReconnectWatcher.onWake(ReconnectWatcher.java:41)
  at ledgerly.sync.SyncScheduler.dispatch(SyncScheduler.java:167)
"""
