"""A methods paragraph for a paper, its references, and how to repeat the run."""

from collections.abc import Sequence

from weighin.report.blocks import Block, Bullets, Heading, Section, Text
from weighin.report.provenance import Provenance
from weighin.report.sections.notes import scheme_text
from weighin.report.view import View
from weighin.report.words import Words

REFERENCES = {
    "curves": [
        "Apley, D. W. and Zhu, J. (2020). Visualizing the effects of predictor variables in black box "
        "supervised learning models. Journal of the Royal Statistical Society B 82(4), 1059–1086."
    ],
    "training": [
        "Chen, S., Cowan, C. F. N. and Grant, P. M. (1991). Orthogonal least squares learning algorithm for "
        "radial basis function networks. IEEE Transactions on Neural Networks 2(2), 302–309.",
        "MacKay, D. J. C. (1992). A practical Bayesian framework for backpropagation networks. Neural "
        "Computation 4(3), 448–472.",
    ],
    "test": [
        "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57(1), "
        "289–300.",
        "Lundborg, A. R., Kim, I., Shah, R. D. and Samworth, R. J. (2024). The projected covariance measure "
        "for assumption-lean variable significance testing. Annals of Statistics 52(6), 2851–2878.",
    ],
    "order": [
        "Prais, S. J. and Winsten, C. B. (1954). Trend estimators and serial correlation. Cowles Commission "
        "Discussion Paper, Statistics 383."
    ],
    "drift": [],
    "effects": [
        "Jansen, M. J. W. (1999). Analysis of variance designs for model output. Computer Physics "
        "Communications 117, 35–43."
    ],
}


def methods_section(views: Sequence[View], provenance: Provenance) -> Section:
    view, say = views[0], views[0].say
    findings, rows = view.findings, sorted({one.target.rows for one in views})
    opening = say(
        "methods.given" if view.given else "methods.opening",
        inputs=len(view.names),
        targets=say.names(one.target.name for one in views),
        rows=rows[0] if len(rows) == 1 else say("list.range", low=rows[0], high=rows[-1]),
        version=dict(provenance.versions).get("weighin", ""),
        seed=findings.settings.seed,
    )
    ranked = any(one.ranked for one in views)
    in_order = findings.scheme.kind == "blocks" or findings.scheme.reason == "drift"
    steps = {
        "training": ""
        if view.given
        else say.sentences(say("methods.training"), scheme_text(findings.scheme, say)),
        "order": say("methods.order") if findings.scheme.kind == "blocks" else "",
        "test": say("methods.test_given" if view.given else "methods.test") if view.tested else "",
        "drift": say("methods.drift") if view.tested and in_order else "",
        "effects": say("methods.effects_given" if view.given else "methods.effects") if ranked else "",
        "curves": say("methods.curves") if ranked else "",
    }
    references = sorted(reference for step, text in steps.items() if text for reference in REFERENCES[step])
    blocks = [
        Text(say.sentences(opening, *steps.values())),
        Heading(say("methods.references")),
        Bullets(references),
        *repeat_blocks(provenance, say),
    ]
    return Section(say("methods.title"), blocks)


def repeat_blocks(provenance: Provenance, say: Words) -> list[Block]:
    blocks: list[Block] = []
    if provenance.command:
        blocks += [Heading(say("methods.repeat")), Text(provenance.command, "code")]
    if provenance.versions:
        versions = say("list.comma").join(map(" ".join, provenance.versions))
        blocks.append(Text(say("methods.versions", versions=versions), "aside"))
    return blocks
