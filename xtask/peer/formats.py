"""Writes each picture as Pillow shows it: upright, on white, in 8-bit RGB.

Usage: formats.py OUTPUT_FOLDER PICTURE... The nth picture goes to n.ppm, unless Pillow refuses it.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps


def as_it_looks(path: str) -> Image.Image:
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit levels where it should scale them.
        levels = np.asarray(image)
        hidden = levels == image.info.get("transparency", -1)
        image = Image.fromarray(np.where(hidden, 255, levels // 257).astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def main() -> None:
    for number, path in enumerate(sys.argv[2:]):
        try:
            as_it_looks(path).save(Path(sys.argv[1]) / f"{number}.ppm")
        except (OSError, ValueError):
            continue


if __name__ == "__main__":
    main()
