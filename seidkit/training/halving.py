"""Halves the size of an ONNX file."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def halve_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Stores the large float tensors in half precision. onnxruntime widens them once, when it loads the graph."""
    for tensor in model.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size >= 8192 and np.abs(values).max() < np.finfo(np.float16).max:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model
