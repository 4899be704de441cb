# path.dsv again, for `colcon test`, which reads only shell hooks.
_colcon_prepend_unique_value PATH "$COLCON_CURRENT_PREFIX/share/spor_ros/hooks"
