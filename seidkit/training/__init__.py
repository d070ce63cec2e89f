"""Training, which needs the `train` extra. Each architecture's own network and losses live in its plugin."""

import importlib.util
import os
from pathlib import Path

from seidkit.errors import TrainingError
from seidkit.registry import installed
from seidkit.training.recipe import Recipe

_NEEDED = ("torch", "onnx", "scipy", "huggingface_hub", "safetensors")


def train(recipe: Recipe | str | os.PathLike[str]) -> Path:
    """Carries out a recipe, or resumes it, and returns the model folder."""
    recipe = recipe if isinstance(recipe, Recipe) else Recipe.load(recipe)
    if missing := [name for name in _NEEDED if importlib.util.find_spec(name) is None]:
        raise TrainingError(f"training needs {', '.join(missing)}; install seidkit with its `train` extra")
    installed().find("trainer", recipe.architecture)(recipe)
    return recipe.output
