"""The report of a selection among an image's bands."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from weighin.imaging.classify import ClassMap
from weighin.imaging.experiment import Experiment
from weighin.imaging.scene import About
from weighin.imaging.survey import Survey, kappa
from weighin.report.blocks import Block, Bullets, Cell, Figure, Section, Summary, Table, Text
from weighin.report.figures.bands import draw_maps, draw_spectra, wavelength_title
from weighin.report.provenance import Provenance
from weighin.report.sections.bands_experiment import experiment_details, experiment_lead
from weighin.report.sections.fit import rate
from weighin.report.sections.selection_choice import ChoiceView
from weighin.report.words import Words
from weighin.selection.findings import Choice


def summarize_bands(
    choice: Choice,
    survey: Survey,
    class_map: ClassMap,
    experiment: Experiment | None,
    lang: str,
    provenance: Provenance,
) -> Summary:
    say, about = Words(lang), survey.about
    labels = [_label(about, band, say) for band in range(len(about.names))]
    view = ChoiceView(choice, say, "bands", [labels[band] for band in survey.bands])
    blocks = say("bands.blocks", blocks=survey.blocks, side=survey.side, folds=len(choice.picks))
    answer = list(view.answer(say("bands.kappa", kappa=f"{kappa(choice.confusion):z.3f}")))
    if survey.confined:
        answer.append(
            Text(
                say("bands.confined", names=say.join(survey.confined), count=len(survey.confined)), "warning"
            )
        )
    lead = [Section("", answer)]
    lead += [experiment_lead(experiment, about, view.classes, say)] if experiment else []
    lead.append(Section(say("note.title"), [Bullets(list(_notes(choice, survey, blocks, say)))]))

    def details() -> Iterator[Section]:
        yield Section(say("bands.map_title"), _map_blocks(choice, survey, class_map, say))
        yield Section(say("bands.spectra_title"), _spectra_blocks(choice, survey, say))
        yield view.confusion_section()
        yield view.path_section()
        yield view.frequency_section()
        if experiment:
            yield from experiment_details(experiment, labels, say)
        yield view.methods_section(blocks, provenance)

    size = say(
        "bands.subtitle",
        lines=about.lines,
        samples=about.samples,
        bands=len(about.names),
        classes=len(view.classes),
    )
    return Summary(say("bands.title"), " · ".join(filter(None, [about.source, size])), say, lead, details)


def _label(about: About, band: int, say: Words) -> str:
    if not about.wavelengths:
        return about.names[band]
    return say(
        "list.remark", text=about.names[band], remark=f"{about.wavelengths[band]:.5g} {about.unit}".strip()
    )


def _notes(choice: Choice, survey: Survey, blocks: str, say: Words) -> Iterator[str]:
    used = len(choice.observed)
    sampled = used + survey.no_data < survey.labelled
    yield say.sentences(
        say(
            "bands.sampled" if sampled else "bands.labelled",
            count=survey.labelled,
            used=used + survey.no_data,
        ),
        say("bands.no_data", count=survey.no_data) if survey.no_data else "",
    )
    yield say.sentences(blocks, say("bands.this_scene"))
    if survey.unusable:
        yield say("bands.unusable", names=say.join(survey.about.names[band] for band in survey.unusable))
    if lost := sorted(set(np.unique(survey.labels).tolist()) - {0, *choice.model.target.classes}):
        yield say("bands.lost", names=say.join(lost))


def _map_blocks(choice: Choice, survey: Survey, class_map: ClassMap, say: Words) -> list[Block]:
    classes = choice.model.target.classes
    maps = [(say("bands.labels"), survey.labels), (say("bands.classified"), class_map.classes)]
    rows: list[list[Cell]] = [
        [str(label), int(count), rate(count, class_map.counts.sum()), int(outside)]
        for label, count, outside in zip(classes, class_map.counts, class_map.outside, strict=True)
    ]
    columns = [say("column.class"), say("bands.rows"), say("bands.area"), say("bands.outside")]
    return [
        Figure("map", say("bands.map_figure"), partial(draw_maps, maps=maps, classes=classes, say=say)),
        Table(say("bands.map_title"), columns, rows, say("bands.map_caption")),
    ]


def _spectra_blocks(choice: Choice, survey: Survey, say: Words) -> list[Block]:
    about, classes = survey.about, choice.model.target.classes
    columns = [
        say("bands.number"),
        say("bands.name"),
        *[wavelength_title(about.unit, say)] * bool(about.wavelengths),
    ]
    rows: list[list[Cell]] = [
        [band + 1, about.names[band], *about.wavelengths[band : band + 1], *medians]
        for band, medians in zip(survey.bands, survey.spectra[1].T.tolist(), strict=True)
    ]
    return [
        Figure(
            "spectra",
            say("bands.spectra_figure"),
            partial(draw_spectra, survey=survey, choice=choice, say=say),
        ),
        Table(say("bands.spectra_title"), [*columns, *map(str, classes)], rows, shown=0),
    ]
