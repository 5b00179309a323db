# Save as .github/workflows/triagist.yml, with .github/triagist.toml beside it. docs/operating.md has the steps.
name: Triagist
on:
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:
permissions:
  issues: write
  pull-requests: read
  contents: read
concurrency:
  group: triagist # never two at once: each has its own copy of the database
jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      HF_HOME: ${{ github.workspace }}/state/models
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$SOURCE" && mkdir -p state
        env:
          SOURCE: ${{ vars.TRIAGIST_SOURCE }}
      - uses: actions/cache/restore@v4
        with:
          path: state
          key: triagist-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triagist-
      - run: triagist run --once --config .github/triagist.toml
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: state
          key: triagist-${{ github.run_id }}-${{ github.run_attempt }}
