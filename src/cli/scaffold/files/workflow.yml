# Proves every push and pull request, and publishes the default branch to GitHub Pages.
#
# Two settings of this repository are needed first:
#   1. Settings > Secrets and variables > Actions > Variables: DOCSITE_GIT_URL, the git address to install docsite from.
#   2. Settings > Pages > Source: GitHub Actions.
name: docsite

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

env:
  # A pull request from a fork is given no variables, and uses the docsite that the default branch last cached.
  # Write the address itself here, and it can install its own.
  DOCSITE_GIT_URL: ${{ vars.DOCSITE_GIT_URL }}

jobs:
  prove:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Find docsite's latest commit
        id: docsite
        if: env.DOCSITE_GIT_URL != ''
        run: |
          commit=$(git ls-remote --exit-code "$DOCSITE_GIT_URL" HEAD)
          echo "commit=${commit:0:40}" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v6
        id: binary
        with:
          path: ~/.cargo/bin/docsite
          key: docsite-${{ runner.os }}-${{ steps.docsite.outputs.commit || github.sha }}
          restore-keys: docsite-${{ runner.os }}-
      - name: Install docsite
        if: env.DOCSITE_GIT_URL != '' && steps.binary.outputs.cache-hit != 'true'
        run: cargo install --locked --force --git "$DOCSITE_GIT_URL" --rev "${{ steps.docsite.outputs.commit }}" docsite
      - name: Make sure of docsite
        run: |
          if ! docsite --version; then
            echo "::error::No docsite is cached, and DOCSITE_GIT_URL is empty. Set that variable, or write the address in this workflow."
            exit 1
          fi
      - name: Install a software GPU
        run: sudo apt-get update && sudo apt-get install -y mesa-vulkan-drivers
      - uses: actions/cache@v6
        with:
          path: .docsite
          key: proofs-${{ github.sha }}
          restore-keys: proofs-
      - run: docsite check --format github
      - run: docsite build --adapter gpu
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
          include-hidden-files: true

  publish:
    needs: prove
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
