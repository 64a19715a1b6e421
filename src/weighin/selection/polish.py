"""A wider search at the one size that was asked for.

With many rows, the luck of a guide's training moves its cost as much as a swap does, and the floating search
stops at a lucky guide. Here each set is judged by two guides, and the search goes on from the best set that
it has not yet left, even if a better one is known.
"""

from weighin.selection.guide import Guide
from weighin.selection.sample import Members
from weighin.selection.search import Search

_JUDGES = 2
_SWAPS, _SWAPS_FOR_A_MEMBER = 20, 8
# With fewer rows, a wider search would only fit their noise.
_ROWS_FOR_A_TURN, _MOST_TURNS = 350, 10
# A guide whose cost rises by more than this has lost more than luck explains.
_LUCK = 15.0


def polished(search: Search, guide: Guide) -> Guide:
    sample, turns = search.sample, min(search.sample.rows // _ROWS_FOR_A_TURN, _MOST_TURNS)
    if not turns or len(guide.members) in (len(search.forced), sample.inputs):
        return guide
    judges = {
        guide.members: [Guide.fresh(sample, guide.members, search.rng).trained() for _ in range(_JUDGES)]
    }
    tried, left = set(judges), set[Members]()

    def cost(members: Members) -> float:
        return sum(one.cost for one in judges[members])

    for _ in range(turns):
        start = min((members for members in judges if members not in left), key=cost, default=None)
        if start is None or cost(start) > min(map(cost, judges)) + _LUCK * _JUDGES:
            break
        left.add(start)
        guides = judges[start] = [one.trained() for one in judges[start]]
        for members in list(search.swaps(guides, tried, _SWAPS_FOR_A_MEMBER))[:_SWAPS]:
            tried.add(members)
            if moved := _moved(search, guides, members):
                judges[members] = moved
            if len(judges) > turns:
                del judges[max(judges, key=cost)]  # It can never have a turn, and guides are large.
    return min(judges[min(judges, key=cost)], key=lambda one: one.cost)


def _moved(search: Search, guides: list[Guide], members: Members) -> list[Guide]:
    """The guides trained on other inputs, or none as soon as those are plainly worse."""
    moved, rise = [], 0.0
    for guide in guides:
        moved.append(guide.moved(search.sample, members).trained(guide.cost + _LUCK))
        rise += moved[-1].cost - guide.cost
        if rise > _LUCK * (1 + len(moved)):
            return []
    return moved
