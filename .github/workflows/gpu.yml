# Started by hand, so that a pull request cannot run its code on your machine. The runner needs the
# label "gpu", a driver, and what docs/building.md lists.
name: GPU tests

on: workflow_dispatch

permissions:
  contents: read

jobs:
  gpu-test:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: nvidia-smi
      - run: cmake --workflow --preset gpu-test
