"""Convert decoded pixels to 8-bit RGB, and a photo's colour profile to the screen's sRGB."""

import io
from contextlib import suppress
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image, ImageCms

_PROBE = np.array([list(product((0, 60, 128, 200, 255), repeat=3))], np.uint8)


def in_rgb(image: Image.Image) -> Image.Image:
    """Convert an image of any mode to 8-bit RGB. Transparent areas become white."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        return _in_eight_bits(np.asarray(image)).convert("RGB")
    if image.mode == "CMYK" and (transform := _transform(image.info.get("icc_profile"), "CMYK")):
        return transform.apply(image)
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")


def in_srgb(image: Image.Image, profile: object) -> Image.Image:
    """Convert to sRGB. The image is returned as it is if the profile is absent, damaged, not RGB, or close to sRGB."""
    transform = _transform(profile, "RGB")
    return transform.apply(image) if transform else image


def _in_eight_bits(values: np.ndarray) -> Image.Image:
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0)
        white = next((white for white in (1, 255) if values.max() <= 2 * white), 65535)
        values = values * (255 / white)
    else:
        values = values >> (23 if values.max() > 0xFFFF else 8)
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def _transform(profile: object, mode: str) -> ImageCms.ImageCmsTransform | None:
    return _built(profile, mode) if isinstance(profile, bytes) else None


@lru_cache(maxsize=8)
def _built(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    with suppress(OSError, ImageCms.PyCMSError):
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
        if mode != "RGB" or np.abs(np.asarray(transform.apply(Image.fromarray(_PROBE)), int) - _PROBE).max() > 2:
            return transform
    return None
