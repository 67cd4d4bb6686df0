"""ONNX Runtime sessions, device choice and model folders."""
