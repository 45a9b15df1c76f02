# A nightly run in loopback on GitHub Actions. Save it as .github/workflows/nightly.yml, and store
# the private key from `aerorig keygen` as the secret AERORIG_SIGNING_KEY. mine.toml is the bench
# file of your own stack.
name: nightly

on:
  schedule:
    - cron: "30 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  loopback:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && make setup

      - name: Run, with a fixed seed so that the link's noise is the same each night
        env:
          SIGNING_KEY: ${{ secrets.AERORIG_SIGNING_KEY }}
        run: |
          (umask 077 && printf '%s\n' "$SIGNING_KEY" > "$RUNNER_TEMP/key")
          .venv/bin/aerorig run self-test regression security faults policy protocol \
            --bench mine.toml --seed 1 --sign-key "$RUNNER_TEMP/key" --out results/tonight

      # The baseline is the first run that passed. Raise the number in the key to accept a new one.
      - uses: actions/cache@v4
        with:
          path: results/baseline
          key: aerorig-baseline-1
      - name: Compare with the baseline
        run: |
          [ -d results/baseline ] || cp -r results/tonight results/baseline
          .venv/bin/aerorig compare results/baseline results/tonight

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: evidence
          path: results/tonight
          include-hidden-files: true
