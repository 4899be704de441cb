# The route of docs/install.md, then every test, on the official ROS images.
name: ROS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
    container:
      image: ros:${{ matrix.distro }}-ros-base
      options: --shm-size 2g  # the tests' DDS uses shared memory alone
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/spor_ros
      - name: Install the dependencies, and keep the machine's NumPy and OpenCV
        run: |
          apt-get update
          apt-get install -y python3-pip python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src --skip-keys python3-numba -y
          where='import cv2, numpy; print(cv2.__file__, numpy.__file__)'
          before=$(python3 -c "$where")
          PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --user numba rosbags mcap \
              "numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"
          test "$(python3 -c "$where")" = "$before"
      - name: Build and test
        run: |
          # shellcheck source=/dev/null
          . "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build --packages-select spor_ros
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
