name: Test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The minimum version that Cargo.toml states. The compile-fail tests expect its messages.
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test
      - run: cargo test --workspace
