# The tools of ./dev lint. Pinned, because each release formats and warns differently. Before 22,
# clang-tidy also walks every library header, and takes several times as long.
name: crosswave-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1.0
  - clang-tools=22.1.0
