# Replays an app's checks on each pull request. It needs no model key.
# Copy it to .github/workflows/checks.yml, and set the repository variable WHETSTONE_PACKAGE to a git URL or a tarball.
name: Checks

on: pull_request

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  replay:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-node@v7
        with:
          node-version: 24

      - name: Install Whetstone
        env:
          WHETSTONE_PACKAGE: ${{ vars.WHETSTONE_PACKAGE }}
        run: |
          npm install --no-audit --no-fund --prefix "$RUNNER_TEMP/whetstone" \
            "${WHETSTONE_PACKAGE:?Set this repository variable to a git URL or a tarball of Whetstone}"
          echo "$RUNNER_TEMP/whetstone/node_modules/.bin" >> "$GITHUB_PATH"

      # A hosted runner is thrown away after the job. On a runner of your own, install bubblewrap and drop --no-sandbox.
      - name: Replay the checks
        run: |
          whetstone check . e2e/checks --no-sandbox \
            --out "$RUNNER_TEMP/reports/junit.xml" \
            --out "$RUNNER_TEMP/reports/summary.md" \
            --out "$RUNNER_TEMP/reports/report.html"

      - name: Show the summary
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP/reports/summary.md" >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: whetstone-reports
          path: ${{ runner.temp }}/reports

  # A job of its own, so that the app's code never runs beside a token that can write. A fork gets no such token.
  comment:
    needs: replay
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: whetstone-reports

      - name: Comment on the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --body-file summary.md --edit-last --create-if-none
