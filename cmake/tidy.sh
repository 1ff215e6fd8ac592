#!/usr/bin/env bash
# Runs clang-tidy on one source file, as the first configured build that holds it compiles it.
set -euo pipefail
# The one .cu file that only a vendor's build holds brings in HIP's device headers. clang-tidy cannot
# read CUDA's, so those are checked by nvcc alone. Two checks are off, because the headers that both
# vendors share must spell things as CUDA needs them.
if [[ $1 == cmake/native_kernel.cu && -f build/hip/compile_commands.json ]]; then
  exec clang-tidy --quiet -p build/hip --extra-arg={-fno-caret-diagnostics,--cuda-host-only,-nogpulib} \
    --extra-arg=-D__AMDGCN_WAVEFRONT_SIZE=64 \
    --checks=-readability-static-accessed-through-instance,-readability-redundant-casting "$1"
fi
for backend in emu hip cuda; do
  if [[ $1 != cmake/* ]] && grep -qsF "/$1\"" "build/$backend/compile_commands.json"; then
    exec clang-tidy --quiet -p "build/$backend" --extra-arg=-fno-caret-diagnostics "$1"
  fi
done
# The stand-ins for optional libraries are in no build that has them. Their neighbours' flags do.
[[ $1 != core/* ]] || exec clang-tidy --quiet -p build/emu --extra-arg=-fno-caret-diagnostics "$1"
echo "crosswave: not linted, because no configured build holds it: $1" >&2
[[ -z ${CI:-} ]]
