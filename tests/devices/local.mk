# Formulas on devices. agree.sh compiles many kernels, and so is a step of CI and no part of `check`.

EXTRA_DIST += \
  tests/devices/agree.py \
  tests/devices/agree.sh \
  tests/devices/ops.lua \
  tests/devices/runtimes.py
