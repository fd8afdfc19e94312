"""Covarium's method in numpy, scikit-learn and pyRiemann, timed for `cargo xtask bench peer`.

    baseline.py PICTURES MATRICES DIM BANDWIDTH REGULARISER

PICTURES holds square grey pictures in one folder per class. MATRICES holds the raw float32 files
`gallery` and `queries`. Imports are not timed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pyriemann.classification import KNearestNeighbor
from pyriemann.geometry.base import logm
from pyriemann.geometry.distance import distance_riemann
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score
from threadpoolctl import threadpool_limits

Floats = NDArray[np.floating]
Labels = NDArray[np.integer]

SAMPLES_A_SIDE = 32
REACH = 7
COMPONENT_COUNTS = (14, 19, 26, 36, 49, 67, 90)
FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)


def load(folder: Path) -> tuple[Floats, Labels]:
    paths = sorted(folder.glob("*/*"))
    frames = np.stack([np.asarray(Image.open(path)) for path in paths])
    _, labels = np.unique([path.parent.name for path in paths], return_inverse=True)
    return frames.astype(np.float32), labels


def features(frames: Floats) -> Floats:
    """The invariant set at the sampled pixels, from summed-area tables: frame, feature, sample."""
    at = (2 * np.arange(SAMPLES_A_SIDE) + 1) * frames.shape[1] // (2 * SAMPLES_A_SIDE)
    padding = (REACH + 1, REACH)
    table = np.pad(frames, ((0, 0), padding, padding), "edge").cumsum(1).cumsum(2)
    planes = [frames[:, at][:, :, at]]
    for box in (1, 3, 5):
        edges = [at + REACH - 3 * box // 2 + step * box for step in range(4)]
        bands = np.diff([table[:, edge] for edge in edges], axis=0)
        means = np.diff([bands[..., edge] for edge in edges], axis=0) / box**2
        (nw, w, sw), (n, centre, s), (ne, e, se) = means
        dxx = e + w - 2 * centre
        dyy = n + s - 2 * centre
        laplacian = dxx + dyy
        planes += [
            ((e - w) ** 2 + (s - n) ** 2) ** 0.25,
            np.copysign(np.sqrt(np.abs(laplacian)), laplacian),
            ((dxx - dyy) ** 2 + ((se + nw - ne - sw) / 2) ** 2) ** 0.25,
        ]
    planes.append(means.mean((0, 1)))
    return np.stack(planes, 1).reshape(len(frames), len(planes), -1)


def describe(frames: Floats, dim: int, bandwidth: float, regulariser: float) -> Floats:
    rng = np.random.default_rng(0)
    # A few frames at a time stay in the cache.
    batches = [features(batch) for batch in np.array_split(frames, len(frames) // 16)]
    pool = np.concatenate([batch[:, :, ::199] for batch in batches]).swapaxes(1, 2)
    pool = rng.permutation(pool.reshape(-1, pool.shape[-1]))
    scale = pool.std(0)
    sigma = bandwidth * np.median(np.linalg.norm(np.diff(pool, axis=0) / scale, axis=1))
    omega = (rng.standard_normal((dim, len(scale))) / (sigma * scale)).astype(np.float32)
    phase = rng.uniform(0, 2 * np.pi, (dim, 1)).astype(np.float32)
    matrices = []
    for batch in batches:
        z = np.cos(omega @ batch + phase) * np.float32(np.sqrt(2 / dim))
        z = np.concatenate([np.ones_like(z[:, :1]), z], 1)
        matrices.append(z @ z.swapaxes(1, 2) / z.shape[2])
    return np.asarray(np.concatenate(matrices) + regulariser / dim * np.eye(dim + 1))


def embed(matrices: Floats) -> Floats:
    rows, columns = np.triu_indices(matrices.shape[1])
    return np.asarray(logm(matrices)[:, rows, columns] * np.where(rows == columns, 1, 2**0.5))


def fit_pls(points: Floats, labels: Labels, components: int) -> PLSRegression:
    return PLSRegression(components, scale=False).fit(points, np.eye(labels.max() + 1)[labels])


def validate_cdl(points: Floats, labels: Labels) -> float:
    """One PLS a fold serves every count of components."""
    right = np.zeros(len(COMPONENT_COUNTS))
    for train, test in FOLDS.split(points, labels):
        scores = fit_pls(points[train], labels[train], max(COMPONENT_COUNTS)).transform(points)
        for index, count in enumerate(COMPONENT_COUNTS):
            head = LinearDiscriminantAnalysis().fit(scores[train, :count], labels[train])
            right[index] += np.sum(head.predict(scores[test, :count]) == labels[test])
    return float(right.max() / len(labels))


def main() -> None:
    pictures = Path(sys.argv[1])
    files = Path(sys.argv[2])
    dim = int(sys.argv[3])
    marks = [time.perf_counter()]

    def lap() -> float:
        marks.append(time.perf_counter())
        return marks[-1] - marks[-2]

    frames, labels = load(pictures)
    matrices = describe(frames, dim, float(sys.argv[4]), float(sys.argv[5]))
    describing = lap()

    points = embed(matrices)
    pls = fit_pls(points, labels, COMPONENT_COUNTS[len(COMPONENT_COUNTS) // 2])
    LinearDiscriminantAnalysis().fit(pls.transform(points), labels)
    fit = describing + lap()
    accuracy = validate_cdl(points, labels)
    cdl = {"fit": fit, "validated": fit + lap(), "accuracy": accuracy}

    nearest = KNearestNeighbor(1).fit(matrices, labels)
    fit = describing + lap()
    accuracy = cross_val_score(nearest, matrices, labels, cv=FOLDS, n_jobs=-1).mean()
    airm = {"fit": fit, "validated": fit + lap(), "accuracy": accuracy}

    gallery, queries = (
        np.fromfile(files / name, "<f4").reshape(-1, dim + 1, dim + 1).astype(float)
        for name in ("gallery", "queries")
    )
    with threadpool_limits(1):
        lap()
        neighbours = [int(np.argmin(distance_riemann(gallery, query))) for query in queries]
        query_time = lap() / len(queries)
    print(json.dumps({"cdl": cdl, "airm": airm, "query": query_time, "neighbours": neighbours}))


if __name__ == "__main__":
    main()
