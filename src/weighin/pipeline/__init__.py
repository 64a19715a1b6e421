"""The steps of an analysis and the recipes, giving plain frozen findings."""
