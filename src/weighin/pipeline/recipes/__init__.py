"""The published methods: one pipeline, and a frozen set of settings for each."""

from weighin.pipeline.recipes.findings import RecipeFindings
from weighin.pipeline.recipes.run import run_recipe
from weighin.pipeline.recipes.settings import RECIPES, Recipe, make_recipe
from weighin.pipeline.recipes.table import recipe_table

__all__ = ["RECIPES", "Recipe", "RecipeFindings", "make_recipe", "recipe_table", "run_recipe"]
