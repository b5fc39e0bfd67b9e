"""Which comparisons test each of the paper's claims. They are fixed before any result is seen."""

from collections.abc import Iterator

from lpp_gplvm.steps.planning.schema import Claims, Experiment

CLAIM_TITLES = {
    "local_structure": "Claim (a): local structure",
    "cost": "Claim (b): cost against back constraints",
    "new_samples": "Claim (c): new samples",
}
_LOCAL = ("recall", "accuracy", "trustworthiness", "continuity")
_COSTS = ("descent_seconds", "recall", "step_ms", "seconds")
_HELD_OUT = ("held_out_recall", "held_out_accuracy")


def claim_experiments(claims: Claims) -> dict[str, Experiment]:
    """The fits and scores behind the claims."""
    return {
        "claims": Experiment(
            title="Scores behind the claims", datasets=claims.datasets, methods=claims.methods
        ),
        "placement": Experiment(
            title="Rules for placing new rows",
            description="Each rule places the same held-out rows in the same fitted map. A row "
            "that names no rule is the model's default.",
            kind="placement",
            datasets=claims.datasets,
            methods=[claims.reconstruction.method, claims.extension.method],
            measures=list(_HELD_OUT),
            figures=["dots"],
        ),
    }


def contrasts(claims: Claims, target: str) -> Iterator[dict[str, str]]:
    """`claim` names the verdict that a comparison decides; it is "" for one given as context."""
    for model in ("reconstruction", "extension"):
        pair = getattr(claims, model)
        # Rival, its variant, the measures, and the claims that the first of those decide.
        comparisons: dict[str, list[tuple[str, str, tuple[str, ...], list[str]]]] = {
            "local_structure": [
                (claims.linear, "", _LOCAL, ["a"]),
                (pair.control, "", _LOCAL, ["a"]),
                (claims.plain, "", _LOCAL * (claims.plain != pair.control), []),
            ],
            "cost": [(claims.back_constrained, "", _COSTS, ["b1", "b2"])],
            "new_samples": [
                (pair.control, "", _HELD_OUT, ["c1"]),
                (pair.method, "likelihood", _HELD_OUT, ["c2"]),
                (pair.method, "projection", _HELD_OUT, []),
            ],
        }
        for rival, variant, measures, decided in comparisons[target]:
            for index, measure in enumerate(measures):
                yield {
                    "claim": decided[index] if index < len(decided) else "",
                    "model": model,
                    "method": pair.method,
                    "rival": rival,
                    "rival_variant": variant,
                    "measure": measure,
                }
