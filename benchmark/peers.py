"""What a user would run instead. LINE-2D needs opencv-contrib 4.

Each is built from (name, picture, mask) views, and its `detect` returns (name, score, box) triples.
"""

import cv2
import numpy as np


def taught_views(labelled):
    """A picture without a mask is cut out by GrabCut, at a size that LINE-2D's range of scales can reach.

    One that has a box gets the same cut as spor_ros does.
    """
    for name, files in labelled.pictures.items():
        for file in files:
            picture = cv2.imread(str(file))
            if (mask_file := file.with_suffix(".mask.png")).exists():
                mask = cv2.imread(str(mask_file), cv2.IMREAD_GRAYSCALE)
            elif labelled.box_in(file):
                picture, mask, _ = labelled.view_in(file)
            else:
                shrink = min(1, 200 / max(picture.shape))
                picture = cv2.resize(picture, None, fx=shrink, fy=shrink)
                labels = np.zeros(picture.shape[:2], np.uint8)
                inner = (2, 2, picture.shape[1] - 4, picture.shape[0] - 4)
                cv2.grabCut(picture, labels, inner, None, None, 3, cv2.GC_INIT_WITH_RECT)
                mask = (labels & 1) * np.uint8(255)
            if mask.any():
                yield name, picture, mask


def colour_bins(image):
    """Each pixel's bin in a 16x16x16 colour cube."""
    coarse = (image >> 4).astype(np.uint16)
    return coarse[..., 0] << 8 | coarse[..., 1] << 4 | coarse[..., 2]


def colour_histograms(views):
    counts = {}
    for name, picture, mask in views:
        for gain in (0.7, 0.85, 1.0, 1.2, 1.4):
            pixels = cv2.convertScaleAbs(picture, alpha=gain)[mask > 0]
            counts[name] = counts.get(name, 0) + np.bincount(colour_bins(pixels), minlength=4096)
    return {name: count / count.sum() for name, count in counts.items()}


class Keypoints:
    """Features, ratio test and a RANSAC similarity for each view: the find_object_2d approach."""

    def __init__(self, views, features, norm):
        self.features, self.matcher, self.views = features, cv2.BFMatcher(norm), []
        for name, picture, mask in views:
            picture, mask = (cv2.copyMakeBorder(p, *[32] * 4, cv2.BORDER_REPLICATE) for p in (picture, mask))
            points, descriptors = features.detectAndCompute(picture, mask)
            if len(points) >= 3:
                self.views.append(
                    (name, cv2.KeyPoint_convert(points), descriptors, cv2.convexHull(cv2.findNonZero(mask)))
                )

    def detect(self, image):
        points, descriptors = self.features.detectAndCompute(image, None)
        if len(points) < 3:
            return []
        points, best = cv2.KeyPoint_convert(points), {}
        for name, view_points, view_descriptors, hull in self.views:
            pairs = [
                a
                for a, b in self.matcher.knnMatch(view_descriptors, descriptors, 2)
                if a.distance < 0.85 * b.distance
            ]
            if len(pairs) < 3:
                continue
            pose, inliers = cv2.estimateAffinePartial2D(
                view_points[[p.queryIdx for p in pairs]], points[[p.trainIdx for p in pairs]], maxIters=200
            )
            if (
                pose is not None
                and 0.3 < np.hypot(*pose[:, 0]) < 3
                and inliers.sum() > best.get(name, (2,))[0]
            ):
                best[name] = (
                    int(inliers.sum()),
                    cv2.boundingRect(cv2.transform(hull.astype(np.float32), pose)),
                )
        return [(name, count, box) for name, (count, box) in best.items()]


class Line2D:
    """OpenCV's LINE-2D over every view, turn and scale, optionally re-ranked by colour."""

    def __init__(self, views, upright, check_colour):
        self.detector, self.shapes = cv2.linemod.getDefaultLINE(), {}
        self.colours = colour_histograms(views) if check_colour else None
        for name, picture, mask in views:
            x, y, w, h = cv2.boundingRect(mask)
            for scale in 1.15 ** (np.arange(-2, 3) if upright else np.arange(-4, 4)):
                side = int(np.hypot(w, h) * scale / 2 + 12) * 2
                for angle in range(-24, 25, 12) if upright else range(0, 360, 12):
                    warp = cv2.getRotationMatrix2D((x + w / 2, y + h / 2), angle, scale)
                    warp[:, 2] += side / 2 - np.array([x + w / 2, y + h / 2])
                    shape = cv2.warpAffine(mask, warp, (side, side), flags=cv2.INTER_NEAREST)
                    left, top, width, height = cv2.boundingRect(shape)
                    if width > 560 or height > 420:
                        continue
                    view = cv2.warpAffine(picture, warp, (side, side), borderMode=cv2.BORDER_REPLICATE)
                    index, origin = self.detector.addTemplate([view], name, shape)
                    if index >= 0:
                        inside = cv2.findNonZero(shape).reshape(-1, 2) - origin[:2]
                        self.shapes[name, index] = (
                            (left - origin[0], top - origin[1], width, height),
                            inside[:: max(len(inside) // 100, 1)].copy(),
                        )

    def detect(self, image):
        below, right = -image.shape[0] % 160, -image.shape[1] % 640  # other sizes can crash it
        padded = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
        matches, found = self.detector.match([padded], 80)[0], {}
        if self.colours:
            bins = colour_bins(padded)
            scene = np.bincount(bins[::4, ::4].ravel(), minlength=4096) / bins[::4, ::4].size
            belief = {name: own / (own + 2 * scene + 1e-6) for name, own in self.colours.items()}
        for match in matches:
            candidates = found.setdefault(match.class_id, [])
            if len(candidates) < (1000 if self.colours else 30):
                (dx, dy, w, h), inside = self.shapes[match.class_id, match.template_id]
                value = match.similarity
                if self.colours:
                    x, y = (
                        np.add(inside, (match.x, match.y))
                        .clip(0, (padded.shape[1] - 1, padded.shape[0] - 1))
                        .T
                    )
                    value += 60 * belief[match.class_id][bins[y, x]].mean()
                candidates.append((value, (match.x + dx, match.y + dy, w, h)))
        return [
            (name, *candidates[i])
            for name, candidates in found.items()
            for i in cv2.dnn.NMSBoxes([c[1] for c in candidates], [c[0] for c in candidates], 0, 0.3)[:3]
        ]


class ColourBlob:
    """Histogram back-projection and connected components: the usual hand-made robot detector."""

    def __init__(self, views):
        self.colours = colour_histograms(views)
        self.areas = {
            name: np.median([np.count_nonzero(m) for n, _, m in views if n == name]) / 4
            for name in self.colours
        }

    def detect(self, image):
        bins = colour_bins(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        scene, found = np.bincount(bins.ravel(), minlength=4096) / bins.size, []
        for name, own in self.colours.items():
            belief = cv2.blur((255 * own / (own + 2 * scene + 1e-6)).astype(np.uint8)[bins], (5, 5))
            _, _, stats, _ = cv2.connectedComponentsWithStats((belief > 0.65 * belief.max()).view(np.uint8))
            for x, y, w, h, area in sorted(stats[1:].tolist(), key=lambda s: -s[4])[:3]:
                size = min(area / self.areas[name], self.areas[name] / area)
                found.append(
                    (name, belief[y : y + h, x : x + w].mean() * size**0.5, (2 * x, 2 * y, 2 * w, 2 * h))
                )
        return found


PEERS = {
    "sift": lambda views, upright: Keypoints(views, cv2.SIFT_create(contrastThreshold=0.02), cv2.NORM_L2),
    "orb": lambda views, upright: Keypoints(views, cv2.ORB_create(2000, fastThreshold=7), cv2.NORM_HAMMING),
    "line2d": lambda views, upright: Line2D(views, upright, check_colour=False),
    "line2d+colour": lambda views, upright: Line2D(views, upright, check_colour=True),
    "colour-blob": lambda views, upright: ColourBlob(views),
}
