"""The file name endings that a scan looks at. A file's format is then told from its content."""


def _suffixes(names: bytes) -> tuple[bytes, ...]:
    return tuple(b"." + name for name in names.split())


RAW_SUFFIXES = _suffixes(
    b"3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw x3f"
)
SUFFIXES = _suffixes(b"jpg jpeg jpe jfif mpo png webp tif tiff gif bmp avif heic heif hif") + RAW_SUFFIXES
