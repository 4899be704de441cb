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
      - name: Follow docs/install.md
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          # shellcheck source=/dev/null
          . "/opt/ros/$ROS_DISTRO/setup.bash"
          src/spor_ros/.ci/follow-install
      - name: Test
        run: |
          # shellcheck source=/dev/null
          . "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
