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
    outputs:
      restored: ${{ steps.sealed.outputs.cache-matched-key }}
    env:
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
      - uses: actions/checkout@v4
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        env:
          SOURCE: ${{ vars.TRIAGIST_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable TRIAGIST_SOURCE to a wheel or git URL}"
      - id: model
        uses: actions/cache/restore@v4
        with:
          path: embedding-model
          key: triagist-model
          restore-keys: triagist-model-
      - id: sealed
        if: ${{ !inputs.afresh }}
        uses: actions/cache/restore@v4
        with:
          path: state.gpg
          key: triagist-sealed-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triagist-sealed-
      - id: unseal
        name: Unseal the state
        env:
          SECRET: ${{ secrets.TRIAGIST_STATE_SECRET }}
        # gpg writes before it has checked, and also accepts a file that was never encrypted. Hence its status lines.
        run: |
          mkdir state
          [ -e state.gpg ] || exit 0
          if ! gpg --batch --quiet --no-autostart --pinentry-mode loopback --passphrase-fd 3 --status-file state.status \
            --output state.tar --decrypt state.gpg 3<<<"$SECRET" || ! grep -qx '\[GNUPG:\] DECRYPTION_OKAY' state.status
          then
            echo "::error::The saved state is damaged, or was sealed with another TRIAGIST_STATE_SECRET." \
              "Put that secret back, or run this workflow by hand with 'Start afresh'."
            exit 1
          fi
          tar -xf state.tar -C state
          rm state.gpg state.tar
      - name: Resume
        if: inputs.resume && steps.sealed.outputs.cache-matched-key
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
        uses: actions/cache/save@v4
        with:
          path: state.gpg
          key: triagist-sealed-${{ github.run_id }}-${{ github.run_attempt }}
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
        uses: actions/cache/save@v4
        with:
          path: embedding-model
          key: ${{ steps.download.outputs.key }}

  # The workflow of Triagist 0.1.0 cached the database unsealed. This is a job apart so that the bot lacks its permission.
  delete-plain-caches:
    needs: triage
    if: always() && !needs.triage.outputs.restored
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: write
    steps:
      - env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          GH_REPO: ${{ github.repository }}
        run: |
          keys=$(gh cache list --key triagist- --limit 10000 --json key --jq '.[].key')
          for key in $keys; do
            if [[ $key =~ ^triagist-[0-9]+-[0-9]+$ ]]; then
              gh cache delete "$key"
            fi
          done
