"""onnxruntime's debug report names torch's version if it can, which is no reason to bundle torch."""

excludedimports = ["torch"]
