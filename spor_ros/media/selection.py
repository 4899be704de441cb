"""Dragging a box in a window. It uses Tk, as pip's headless OpenCV has no windows."""

import cv2
import numpy as np

from ..core.images import filtering
from ..errors import InputError
from .pictures import encode_png

SCREEN_SHARE = 0.8
LEAST_DRAG = 4  # pixels


def select_box(bgr: np.ndarray) -> list[float]:
    """x, y, width and height, in the picture's pixels."""
    try:
        import tkinter
    except ImportError as error:
        raise InputError("--select needs python3-tk; --box and --point do not") from error
    try:
        window = tkinter.Tk()
    except tkinter.TclError as error:
        raise InputError(f"--select needs a display; --box and --point do not ({error})") from error

    height, width = bgr.shape[:2]
    zoom = min(
        SCREEN_SHARE * min(window.winfo_screenwidth() / width, window.winfo_screenheight() / height), 1
    )
    picture = tkinter.PhotoImage(data=encode_png(cv2.resize(bgr, None, None, zoom, zoom, filtering(zoom))))
    canvas = tkinter.Canvas(
        width=picture.width(), height=picture.height(), highlightthickness=0, cursor="cross"
    )
    canvas.create_image(0, 0, image=picture, anchor="nw")
    canvas.pack()
    frame = canvas.create_rectangle(0, 0, 0, 0, outline="lime green", width=2)
    start: list[int] = []
    box: list[float] = []

    def press(event: tkinter.Event) -> None:
        start[:] = event.x, event.y

    def release(event: tkinter.Event) -> None:
        low, high = np.sort([start, [event.x, event.y]], axis=0)
        if min(high - low) >= LEAST_DRAG:
            box.extend(np.append(low, high - low) / zoom)
            window.destroy()

    canvas.bind("<ButtonPress-1>", press)
    canvas.bind("<B1-Motion>", lambda event: canvas.coords(frame, start[0], start[1], event.x, event.y))
    canvas.bind("<ButtonRelease-1>", release)
    window.bind("<Escape>", lambda _: window.destroy())
    window.title("Drag a loose box round the object")
    window.mainloop()
    if not box:
        raise InputError("no box was chosen")
    return box
