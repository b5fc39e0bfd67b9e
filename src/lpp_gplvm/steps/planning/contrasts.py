"""Which comparisons test each of the paper's claims. They are fixed before any result is seen."""

from collections.abc import Iterator

from lpp_gplvm.steps.planning.schema import Claims, Experiment, Settings

CLAIM_TITLES = {
    "local_structure": "Claim (a): local structure",
    "cost": "Claim (b): cost against back constraints",
    "new_samples": "Claim (c): new samples",
}
_QUALITY = ["accuracy", "continuity", "area"]
_HELD_OUT = [f"held_out_{measure}" for measure in _QUALITY]


def claim_experiments(settings: Settings) -> dict[str, Experiment]:
    """The fits and scores behind the claims."""
    claims, after = settings.claims, max(settings.seeds) + 1
    more = range(after, after + len(settings.seeds) * (claims.seed_multiple - 1))
    seeds = [*settings.seeds, *more]
    return {
        "claims": Experiment(
            title="Scores behind the claims",
            datasets=claims.datasets,
            methods=claims.methods,
            seeds=seeds,
            measures=[*_QUALITY, *_HELD_OUT],
        ),
        "placement": Experiment(
            title="Rules for placing new rows",
            description="Each rule places the same held-out rows in the same fitted map. A row "
            "that names no rule is the model's default.",
            kind="placement",
            datasets=claims.datasets,
            methods=[claims.reconstruction.method, claims.extension.method],
            seeds=seeds,
            measures=_HELD_OUT,
            figures=["dots"],
        ),
    }


def contrasts(claims: Claims, target: str) -> Iterator[dict[str, str]]:
    """`claim` names the verdict that a comparison decides; it is "" for one given as context."""
    for pair in (claims.reconstruction, claims.extension):
        # The claim, the rival, its variant and the measures.
        comparisons = {
            "local_structure": [
                ("a", claims.linear, "", _QUALITY),
                ("a", pair.control, "", _QUALITY),
                ("", claims.plain, "", _QUALITY * (claims.plain != pair.control)),
            ],
            "cost": [
                ("b1", claims.back_constrained, "", ["descent_seconds"]),
                ("", claims.back_constrained, "", ["seconds"]),
                ("b2", claims.back_constrained, "", _QUALITY),
            ],
            "new_samples": [
                ("c1", pair.control, "", _HELD_OUT),
                ("", claims.plain, "", _HELD_OUT * (claims.plain != pair.control)),
                ("c2", pair.method, "likelihood", _HELD_OUT),
                ("", pair.method, "projection", _HELD_OUT),
            ],
        }
        for claim, rival, variant, measures in comparisons[target]:
            names = {"method": pair.method, "rival": rival, "rival_variant": variant}
            yield from ({"claim": claim, **names, "measure": measure} for measure in measures)
