name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian has Chromium as an ordinary package, and the image has the module's Go.
    container: golang:1.27-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
        env:
          GOFLAGS: -buildvcs=false
