"""Clusters with scikit-learn, faiss and tslearn, for `cargo xtask bench clustering`.

    clustering.py prepare FOLDER FASHION_MNIST PICTURES
    clustering.py blobs FOLDER
    clustering.py run PEER ARRAY K SEED SIGMA LABELS

`run` writes the labels as 32-bit integers, and prints the seconds that fitting took.
"""

import gzip
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.kernel_approximation import Nystroem, RBFSampler
from tslearn.clustering import KernelKMeans

Array = NDArray[Any]
SAMPLES = 1000
MAX_ROUNDS = 1000


def prepare(folder: Path, fashion: Path, pictures: Path) -> None:
    parts = [
        gzip.open(fashion / f"{part}-images-idx3-ubyte.gz").read() for part in ("train", "t10k")
    ]
    images = np.concatenate([np.frombuffer(part, np.uint8, offset=16) for part in parts])
    rows = images.reshape(-1, 784).astype(np.float32) / 255
    np.save(folder / "fashion.npy", rows)
    np.save(folder / "fashion-5000.npy", rows[:5000])

    paths = sorted(pictures.glob("*/*"))
    pixels = [np.asarray(Image.open(path).convert("RGB")) for path in paths[:: len(paths) // 100]]
    np.save(folder / "pixels.npy", np.reshape(pixels[:100], (-1, 3)).astype(np.float32))


def blobs(folder: Path) -> None:
    """The blobs overlap, so that k-means has work to do."""
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 0.6, (100, 64)).astype(np.float32)
    for millions in (1, 2, 5, 10):
        path = folder / f"blobs-{millions}.npy"
        shape = (millions * 1_000_000, 64)
        rows = np.lib.format.open_memmap(path, "w+", np.float32, shape)
        for start in range(0, len(rows), 100_000):
            noise = rng.standard_normal((100_000, 64), np.float32)
            rows[start : start + 100_000] = centres[rng.integers(0, 100, 100_000)] + noise


def run(peer: str, rows: Array, k: int, seed: int, sigma: float) -> tuple[Array, float]:
    gamma = 0.5 / sigma**2

    def kmeans(features: Array, algorithm: str) -> Array:
        model = KMeans(
            k, n_init=1, tol=0, max_iter=MAX_ROUNDS, algorithm=algorithm, random_state=seed
        )
        return np.asarray(model.fit(features).labels_)

    def with_faiss() -> Array:
        # faiss stops by itself once the objective stays the same.
        model = faiss.Kmeans(
            rows.shape[1], k, niter=MAX_ROUNDS, seed=seed + 1, max_points_per_centroid=len(rows)
        )
        model.train(rows)
        return np.asarray(model.assign(rows)[1])

    fourier = RBFSampler(gamma=gamma, n_components=SAMPLES, random_state=seed)
    nystrom = Nystroem(gamma=gamma, n_components=SAMPLES, random_state=seed)
    exact = KernelKMeans(
        k, kernel="rbf", kernel_params={"gamma": gamma}, max_iter=MAX_ROUNDS, random_state=seed
    )
    spectral = SpectralClustering(k, gamma=gamma, n_init=1, random_state=seed)
    peers: dict[str, Callable[[], Array]] = {
        "lloyd": lambda: kmeans(rows, "lloyd"),
        "elkan": lambda: kmeans(rows, "elkan"),
        "faiss": with_faiss,
        "nystroem": lambda: kmeans(nystrom.fit_transform(rows), "elkan"),
        "rbf-sampler": lambda: kmeans(fourier.fit_transform(rows), "elkan"),
        "tslearn": lambda: exact.fit_predict(rows),
        "spectral": lambda: spectral.fit_predict(rows),
    }
    start = time.perf_counter()
    labels = peers[peer]()
    return labels, time.perf_counter() - start


def main() -> None:
    if sys.argv[1] == "prepare":
        prepare(*map(Path, sys.argv[2:]))
        return
    if sys.argv[1] == "blobs":
        blobs(Path(sys.argv[2]))
        return
    peer, array, k, seed, sigma, output = sys.argv[2:]
    labels, seconds = run(peer, np.load(array), int(k), int(seed), float(sigma))
    labels.astype("<u4").tofile(output)
    print(seconds)


if __name__ == "__main__":
    main()
