"""This package runs each kind of face network on onnxruntime."""
