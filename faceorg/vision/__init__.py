"""Model packs: fetch, prepare, detect, align and embed."""
