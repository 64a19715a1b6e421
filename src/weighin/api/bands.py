"""Choose the few bands of an image worth measuring, and classify the scene with them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from weighin.api.analysis import call_text
from weighin.api.outcome import Run, Style
from weighin.api.reading import Columns, ReadKeywords, several
from weighin.api.selection import Chosen
from weighin.api.views import records
from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.imaging.classify import ClassMap, classify, matching_bands
from weighin.imaging.experiment import KEEP, Experiment, run_experiment
from weighin.imaging.files import FORMATS, NoImageError, map_files, open_labelled, open_scene
from weighin.imaging.pixels import block_side, labelled_pixels, spatial_folds
from weighin.imaging.scene import About, Scene
from weighin.imaging.survey import Survey, kappa
from weighin.pipeline.recipes import Recipe, make_recipe
from weighin.report.blocks import Summary
from weighin.report.provenance import current_provenance
from weighin.report.sections.bands import summarize_bands
from weighin.selection.findings import Choice, Request
from weighin.selection.nested import choose
from weighin.selection.problem import FOLDS, Problem
from weighin.storage.folders import replacing_file
from weighin.tables.names import find_columns
from weighin.tasks import Progress, Runner, generator, one_blas_thread

RECIPE = "ga-sensitivity"


@dataclass(frozen=True, eq=False)
class BandRun(Run):
    choice: Choice
    survey: Survey
    class_map: ClassMap
    experiment: Experiment | None = None


class Bands(Chosen[BandRun]):
    """The result of `bands`. Its `score` is the overall accuracy on held-out blocks."""

    kind = "bands"
    record_type = BandRun

    @property
    def _choice(self) -> Choice:
        return self.record.choice

    @property
    def _columns(self) -> tuple[str, ...]:
        return self.record.survey.about.names

    @property
    def numbers(self) -> list[int]:
        """The chosen bands' positions in the image, from 1."""
        return [self.record.survey.bands[at] + 1 for at in self._choice.chosen]

    @property
    def table(self) -> pd.DataFrame:
        """As for a selection, with each band's `number` and any `wavelength`."""
        about, table = self.record.survey.about, super().table
        positions = pd.Index(about.names).get_indexer(table.index)
        table.insert(0, "number", positions + 1)
        if about.wavelengths:
            table.insert(1, "wavelength", np.array(about.wavelengths)[positions])
        return table

    @property
    def confusion(self) -> pd.DataFrame:
        """Held-out pixels, counted by actual (rows) and predicted class."""
        classes = pd.Index(self.model.target.classes)
        return pd.DataFrame(self._choice.confusion, classes.rename("actual"), classes.rename("predicted"))

    @property
    def kappa(self) -> float:
        return kappa(self._choice.confusion)

    @property
    def class_accuracy(self) -> pd.Series:
        """The part of each class's held-out pixels that was classified rightly."""
        index = pd.Index(self.model.target.classes, name="class")
        return pd.Series(_recalls(self._choice.confusion), index, name="accuracy")

    @property
    def map(self) -> Ints:
        """The class number of every pixel, and 0 where a chosen band has no data."""
        return self.record.class_map.classes.copy()

    def classify(self, image: Any, *, variables: str | Sequence[str] | None = None) -> Ints:
        """`map` for another image from the same sensor: a path, or an array of lines x samples x bands."""
        return self._classified(self._open(image, variables)).classes

    def predict_file(self, source: str, output: Path | None, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """A table of pixels is predicted by row. An image gives its map, and the pixels of each class."""
        try:
            scene = self._open(source, reading.get("variables"))
        except NoImageError:
            return super().predict_file(source, output, **reading)
        path = output and _map_path(output, Path(source), scene.about)
        found = self._classified(scene)
        if path:
            _write_map(found, scene.about, path)
        columns = {"pixels": found.counts, "pixels_outside_range": found.outside}
        return pd.DataFrame(columns, pd.Index(self.model.target.classes, name="class"))

    def headline(self) -> dict[str, Any]:
        accuracy = {
            "numbers": self.numbers,
            "kappa": self.kappa,
            "class_accuracy": records(self.class_accuracy.to_frame()),
            "confusion": self._choice.confusion,
        }
        experiment = self.record.experiment
        return super().headline() | accuracy | ({"recipe": self._published(experiment)} if experiment else {})

    def _published(self, experiment: Experiment) -> dict[str, Any]:
        accuracies = {
            tally.variant: {
                part: {"overall": counts.trace() / counts.sum(), "by_class": _recalls(counts)}
                for part, counts in (("held_out", tally.held_out), ("whole_image", tally.whole))
            }
            for tally in experiment.tallies
        }
        return {
            "name": experiment.recipe.name,
            "numbers": [band + 1 for band in experiment.bands],
            "kept_rate": experiment.kept.mean(axis=0),
            "accuracy": accuracies,
        }

    def _open(self, image: Any, variables: str | Sequence[str] | None) -> Scene:
        return open_scene(image, several(variables), len(self._columns))

    def _classified(self, scene: Scene) -> ClassMap:
        bands = matching_bands(self.record.survey.about, self.model.encoding.names, scene.about)
        with one_blas_thread():
            return classify(scene, bands, self.model, self._choice.ranges)

    def _write_files(self, folder: Path) -> None:
        super()._write_files(folder)
        _write_map(self.record.class_map, self.record.survey.about, folder / "map")

    def _summarize(self, style: Style) -> Summary:
        run = self.record
        return summarize_bands(
            run.choice, run.survey, run.class_map, run.experiment, style.lang, run.provenance
        )


def bands(
    image: Any,
    labels: Any,
    *,
    keep: int | None = None,
    force: Columns | None = None,
    only: Columns | None = None,
    drop: Columns | None = None,
    by: str | None = None,
    block: int | None = None,
    variables: str | Sequence[str] | None = None,
    recipe: str | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    lang: str = "en",
) -> Bands:
    """Find a few bands that tell the labelled classes apart, and classify the whole scene with them.

    Args:
        image: A GeoTIFF, ENVI, .mat or .npy file, or an array of lines x samples x bands.
        labels: The same for one band of class numbers, with 0 for a pixel that has no label.
        keep, force, by: As in `select`. A band is given by its name, its number from 1 or a range.
        only, drop: The bands to choose from, and those to leave out.
        block: The side, in pixels, of the squares that are held out. Default: from the labels.
        variables: Which arrays of a .mat file to read, where it has several.
        recipe: "ga-sensitivity" also runs the published experiment, which `settings` can change.
    """
    runner, style, method = Runner(jobs, progress), Style(lang), _recipe(recipe, settings, keep)
    if block is not None and (not isinstance(block, int | np.integer) or block < 1):
        raise InputError(f"The side of a block must be a whole number of pixels; got {block!r}.")
    scene, numbers = (
        (image, labels) if isinstance(image, Scene) else open_labelled(image, labels, several(variables))
    )
    about = scene.about
    asked = sorted(set(_positions(about, only) or range(len(about.names))) - set(_positions(about, drop)))
    if not (sound := [band for band in asked if band not in about.bad]):
        raise InputError("No band is left to choose from.")
    pixels = labelled_pixels(scene, numbers, sound)
    forced = _positions(about, force)
    if unusable := [band for band in forced if band not in pixels.bands]:
        raise InputError(f"The band {about.names[unusable[0]]} was left out, so it cannot be forced in.")
    count = min(method.keep, len(pixels.bands)) if method and keep is None else keep
    request = Request(count or keep, tuple(about.names[band] for band in forced), by, seed)

    side = int(block or block_side(pixels))
    folds = spatial_folds(pixels, side, FOLDS, generator(seed, 210))
    observed = pixels.observed[:, None].astype(float)
    with one_blas_thread():
        problem = Problem(pixels.encoding(about.names), pixels.values, pixels.target, observed, folds)
        choice = choose(problem, request, runner)
        read = [about.names.index(name) for name in choice.model.encoding.names]
        class_map = classify(scene, read, choice.model, choice.ranges)
        experiment = run_experiment(scene, pixels, folds, method, int(seed), runner) if method else None

    sources = zip((image, labels), ("image", "labels"), strict=True)
    call = call_text(
        "bands",
        ", ".join(
            repr(os.fspath(one)) if isinstance(one, str | os.PathLike) else name for one, name in sources
        ),
        keep=keep,
        force=force,
        only=only,
        drop=drop,
        by=by,
        block=block,
        variables=variables,
        recipe=recipe,
        settings=settings,
        seed=seed,
    )
    survey = Survey.of(about, numbers, asked, pixels, side, folds)
    return Bands(
        BandRun(choice, survey, class_map, experiment, provenance=current_provenance(call), style=style)
    )


def _recipe(recipe: str | None, settings: Mapping[str, object] | None, keep: int | None) -> Recipe | None:
    if recipe in (None, "auto") and not settings:
        return None
    if recipe != RECIPE:
        raise InputError(f"The published experiment on bands is --recipe {RECIPE}, which --set can change.")
    return make_recipe(RECIPE, {"keep": keep or KEEP, **(settings or {})})


def _positions(about: About, wanted: Columns | None) -> list[int]:
    if not several(wanted):
        return []
    try:
        return [about.names.index(name) for name in find_columns(about.names, several(wanted))]
    except InputError as error:
        raise InputError(str(error).replace("column", "band")) from None


def _recalls(counts: Ints) -> list[float]:
    return [
        right / total if total else np.nan
        for right, total in zip(counts.diagonal(), counts.sum(axis=1), strict=True)
    ]


def _map_path(output: Path, source: Path, about: About) -> Path:
    """Without a suffix, since ENVI has two files. A map keeps its image's format, and so its coordinates."""
    if not output.suffix or output.is_dir():
        path = output / "predicted-map"
    elif FORMATS.get(output.suffix.lower()) == about.format:
        path = output.with_suffix("")
    else:
        suffix = next(suffix for suffix, name in FORMATS.items() if name == about.format)
        raise InputError(f"A map has the format of its image: use {output.with_suffix(suffix)}, or a folder.")
    image = source.resolve()
    if path.resolve() in (image, image.with_suffix(""), image.with_suffix("").with_suffix("")):
        raise InputError(f"The map would replace {source}. Choose another name for it.")
    return path


def _write_map(found: ClassMap, about: About, stem: Path) -> None:
    for suffix, content in map_files(found.classes, about.format, about.place).items():
        with replacing_file(Path(f"{stem}{suffix}")) as draft:
            draft.write_bytes(content)
