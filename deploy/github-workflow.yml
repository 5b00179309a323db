# Save as .github/workflows/triagist.yml, with .github/triagist.toml beside it. docs/deploying.md has the steps.
# Anyone who can open a pull request can read the caches, so the bot's state goes there only sealed with a secret.
name: Triagist
on:
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:
    inputs:
      afresh:
        description: Start afresh, without the saved state
        type: boolean
        default: false
      resume:
        description: Post again after a fall back to review
        type: boolean
        default: false
permissions: {}
concurrency:
  group: triagist # never two at once: each has its own copy of the database
defaults:
  run:
    shell: bash
jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      issues: write
      pull-requests: read
      contents: read
      actions: read # The job lists the caches and its own earlier runs.
    env:
      GH_REPO: ${{ github.repository }}
      RUN: ${{ github.run_id }}-${{ github.run_attempt }}
      HF_HUB_CACHE: ${{ github.workspace }}/embedding-model
    steps:
      - name: Check the secret
        env:
          SECRET: ${{ secrets.TRIAGIST_STATE_SECRET }}
        run: |
          read -r line <<<"$SECRET"
          if [ "${#line}" -lt 32 ]; then
            echo "::error::Set the repository secret TRIAGIST_STATE_SECRET to 32 or more random characters:" \
              "openssl rand -hex 32 | gh secret set TRIAGIST_STATE_SECRET"
            exit 1
          fi
      - id: find
        name: Find the saved state
        if: ${{ !inputs.afresh }}
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        # The cache action reports any failure as a miss, so only the list of caches can show that there is no state.
        run: |
          newest() {
            gh cache list --key "$1" --ref "$GITHUB_REF" --sort created_at --order desc --limit 1 --json key --jq '.[].key'
          }
          sealed=$(newest triagist-sealed-)
          started=$(newest triagist-started-)
          if [ -z "$sealed" ]; then
            passed=$(gh run list --workflow "$GITHUB_WORKFLOW" --status success --limit 1 --json databaseId --jq '.[].databaseId')
            if [ -n "$passed" ]; then
              echo "::error::This workflow has run before, but $GITHUB_REF has no saved state." \
                "Run it by hand on the default branch with 'Start afresh', which forgets any fall back to review."
              exit 1
            fi
          fi
          # The key of a start is triagist-started-RUN-TIME. The bot may run for 100 minutes from that time, and a comment
          # that it sent may land for an hour more. An older state does not know of that comment.
          run=${started#triagist-started-}
          saved=$(newest "triagist-sealed-${run%-*}")
          if [ -n "$started" ] && [ -z "$saved" ]; then
            minutes=$((160 - ($(date +%s) - ${started##*-}) / 60))
            if [ "$minutes" -gt 0 ]; then
              echo "::error::The last run's state was not saved. So that no comment is posted twice, runs stop for" \
                "$minutes more minutes and then go on by themselves. If that run posted nothing, you may 'Start afresh'."
              exit 1
            fi
            echo "::warning::The last run's state was not saved, so this run goes on from the one before."
          fi
          echo "key=$sealed" >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v7
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install
        env:
          SOURCE: ${{ vars.TRIAGIST_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable TRIAGIST_SOURCE to a wheel or git URL}"
      - id: model
        uses: actions/cache/restore@v6
        with:
          path: embedding-model
          key: triagist-model
          restore-keys: triagist-model-
      - name: Download the state
        if: steps.find.outputs.key
        uses: actions/cache/restore@v6
        with:
          path: state.gpg
          key: ${{ steps.find.outputs.key }}
          fail-on-cache-miss: true
      - id: unseal
        name: Unseal the state
        env:
          SECRET: ${{ secrets.TRIAGIST_STATE_SECRET }}
          KEY: ${{ steps.find.outputs.key }}
        # gpg writes before it has checked, and also accepts a file that was never encrypted. Hence its status lines.
        run: |
          mkdir state
          [ -n "$KEY" ] || exit 0
          if [ ! -e state.gpg ]; then
            echo "::error::The saved state $KEY could not be downloaded. The next run tries again."
            exit 1
          fi
          if ! gpg --batch --quiet --no-autostart --pinentry-mode loopback --passphrase-fd 3 --status-file state.status \
            --output state.tar --decrypt state.gpg 3<<<"$SECRET" || ! grep -qx '\[GNUPG:\] DECRYPTION_OKAY' state.status
          then
            echo "::error::The saved state is damaged, or was sealed with another TRIAGIST_STATE_SECRET." \
              "Put that secret back, or run this workflow by hand with 'Start afresh'."
            exit 1
          fi
          tar -xf state.tar -C state
          rm state.gpg state.tar
      - id: start
        name: Note the start, so that the next run can tell if this one's state is missing
        run: |
          date +%s >started
          echo "key=triagist-started-$RUN-$(cat started)" >>"$GITHUB_OUTPUT"
      - uses: actions/cache/save@v6
        with:
          path: started
          key: ${{ steps.start.outputs.key }}
      - name: Check that the cache takes entries # The cache action only warns when a save fails.
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          for pause in 0 5 15 40; do
            sleep "$pause"
            [ -z "$(gh cache list --key "triagist-started-$RUN-" --ref "$GITHUB_REF" --json key --jq '.[].key')" ] || exit 0
          done
          echo "::error::The cache takes no entries, so the bot was not started. The next run tries again."
          exit 1
      - name: Resume
        if: inputs.resume && steps.find.outputs.key
        run: triagist resume --config .github/triagist.toml
      - name: Triage
        timeout-minutes: 100 # leaves time to save a first sync that is cut short
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: exec triagist run --once --config .github/triagist.toml
      - name: Check that the bot needs no reviewer
        # No site runs here, so a comment that waits for review can only expire. The log may be public: no status in it.
        run: |
          status=$(triagist status --config .github/triagist.toml)
          if grep -q ', review mode$' <<<"$status"; then
            echo '::error::No one can review comments here. .github/triagist.toml needs mode = "post" or "dry-run".'
            exit 1
          elif grep -q '^  Fallen back to review' <<<"$status"; then
            echo "::error::Too many comments were wrong, so the bot has stopped posting." \
              "To go on, run this workflow by hand with 'Post again'."
            exit 1
          fi
      - id: seal
        name: Seal the state
        if: always() && steps.unseal.outcome == 'success'
        env:
          SECRET: ${{ secrets.TRIAGIST_STATE_SECRET }}
        run: |
          if [ -z "$(ls state)" ]; then
            echo '::error::There is no state to save. .github/triagist.toml needs database = "../state/triagist.db".'
            exit 1
          fi
          tar -c -C state . | gpg --batch --quiet --no-autostart --pinentry-mode loopback --passphrase-fd 3 \
            --cipher-algo AES256 --s2k-digest-algo SHA512 --s2k-count 65011712 -z 1 \
            --output state.part --symmetric 3<<<"$SECRET"
          mv state.part state.gpg
      - if: always() && steps.seal.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: state.gpg
          key: triagist-sealed-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Check that the state was saved
        if: always() && steps.seal.outcome == 'success'
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          for pause in 0 5 15 40; do
            sleep "$pause"
            [ -z "$(gh cache list --key "triagist-sealed-$RUN" --ref "$GITHUB_REF" --json key --jq '.[].key')" ] || exit 0
          done
          echo "::error::The state could not be saved. Runs stop for up to 160 minutes, and then go on from the state before."
          exit 1
      - id: download
        name: Name the embedding model by its files
        if: always() && steps.unseal.outcome == 'success'
        run: |
          mkdir -p embedding-model
          files=$(find embedding-model -path '*/snapshots/*' -xtype f | sort)
          if [ -n "$files" ]; then
            echo "key=triagist-model-$(sha256sum <<<"$files" | cut -c -16)" >>"$GITHUB_OUTPUT"
          fi
      - if: always() && steps.download.outputs.key && steps.download.outputs.key != steps.model.outputs.cache-matched-key
        uses: actions/cache/save@v6
        with:
          path: embedding-model
          key: ${{ steps.download.outputs.key }}

  # This is a job apart so that the bot lacks its permission.
  delete-old-caches:
    needs: triage
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: write
    env:
      GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      GH_REPO: ${{ github.repository }}
    steps:
      - name: Keep the newest three states and starts
        run: |
          for prefix in triagist-sealed- triagist-started-; do
            keys=$(gh cache list --key "$prefix" --ref "$GITHUB_REF" --sort created_at --order desc --limit 10000 \
              --json key --jq '.[].key')
            for key in $(tail -n +4 <<<"$keys"); do
              gh cache delete "$key"
            done
          done
      - name: Delete the unsealed databases that the workflow of Triagist 0.1.0 cached
        run: |
          keys=$(gh cache list --key triagist- --limit 10000 --json key --jq '.[].key')
          for key in $keys; do
            if [[ $key =~ ^triagist-[0-9]+-[0-9]+$ ]]; then
              gh cache delete "$key"
            fi
          done
