import numpy as np

from weighin.training.forward import pick


def test_picks_follow_greedy_least_squares_and_stop_at_the_noise():
    rng = np.random.default_rng(0)
    candidates = (rng.normal(size=(40, 300)) + rng.normal(size=300)).astype(np.float32)
    present = np.vstack([candidates[7], 2 * candidates[7], np.ones(300, np.float32)])
    wanted = ([5, 3, -2, 1] @ candidates[[7, 3, 20, 11]] + rng.normal(size=300)).astype(np.float32)

    def left(chosen):
        design = np.vstack([present, candidates[chosen]]).T
        return np.linalg.norm(wanted - design @ np.linalg.lstsq(design, wanted)[0])

    greedy = []
    for _ in range(5):
        greedy.append(min(range(40), key=lambda at: left([*greedy, at])))
    assert pick(candidates, present, wanted[None], False, most=10) == greedy[:3] == [3, 20, 11]
    assert pick(candidates, present, wanted[None], False, most=10, spare=2) == greedy
    assert pick(candidates, present, wanted[None], False, most=2) == greedy[:2]
