# For scripts that follow a page of the docs as a user would.

numpy_and_opencv() {
  python3 -c 'import cv2, numpy; print(cv2.__version__, cv2.__file__, numpy.__version__, numpy.__file__)'
}

follow() {  # PAGE: run its first block, which must leave apt's NumPy and OpenCV in use
  eval "$(awk '/^```/ { if (inside) exit; inside = 1; next } inside' "$1")"
  [ "$(numpy_and_opencv)" = "$(PYTHONNOUSERSITE=1 numpy_and_opencv)" ] ||
    { echo "$1 has replaced apt's NumPy or OpenCV: $(numpy_and_opencv)"; exit 1; }
}
