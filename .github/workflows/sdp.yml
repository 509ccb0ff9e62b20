name: sdp

on:
  pull_request:
  push:
    branches: [main] # fills the cache that pull requests start from

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: sdp-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5 # only because the action is in this repository
        with:
          persist-credentials: false
      - uses: ./
        with:
          comment: true
