name: Bug report
description: A sample fails, hangs, or does not build.
labels: [bug]
body:
  - type: textarea
    id: problem
    attributes:
      label: What happened?
      description: The command that you ran, what it did, and what you expected.
    validations:
      required: true
  - type: textarea
    id: json
    attributes:
      label: The sample's --json output
      description: >-
        Run the same command with `--json` added, as in `build/run/bin/simpleZeroCopy --json`.
        Leave this empty if the sample does not build.
      render: json
  - type: textarea
    id: versions
    attributes:
      label: Versions
      description: The output of `nvidia-smi`, `nvcc --version` and `cmake --version`.
      render: text
    validations:
      required: true
  - type: textarea
    id: build
    attributes:
      label: Build output
      description: For a build problem, everything from the first CMake line to the first error.
      render: text
