"""The published searches as they are usually put together in Python: pyswarms, PyGAD and scikit-learn."""

import contextlib
import tempfile
import warnings

import numpy as np


def layers(vector, inputs, hidden):
    """One output's weights and biases, from a flat vector or a stack of them."""
    first, biases, second, bias = np.split(vector, np.cumsum([inputs * hidden, hidden, hidden]), axis=-1)
    return first.reshape(*vector.shape[:-1], inputs, hidden), biases, second, bias


def errors(population, X, y, hidden):
    """Each tanh network's mean squared error, with the whole population in one NumPy expression."""
    first, biases, second, bias = layers(population, X.shape[1], hidden)
    outputs = (np.tanh(X @ first + biases[:, None]) @ second[..., None])[..., 0] + bias
    return ((outputs - y) ** 2).mean(axis=1)


def errors_in_turn(population, X, y, hidden):
    """The same for logistic units, one member at a time: on 600 rows that is twice as fast."""
    found = []
    for first, biases, second, bias in zip(*layers(population, X.shape[1], hidden), strict=True):
        found.append(np.mean((logistic(X @ first + biases) @ second + bias - y) ** 2))
    return np.array(found)


def logistic(sums):
    return 1 / (1 + np.exp(-sums))


def swarm_then_scikit(X, y, seed, hidden=10):
    """3,000 evaluations by pyswarms, then scikit-learn's L-BFGS from the best particle."""
    from sklearn.neural_network import MLPRegressor

    size = (X.shape[1] + 2) * hidden + 1
    np.random.seed(seed)
    # pyswarms opens a log file in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        from pyswarms.single import GlobalBestPSO

        swarm = GlobalBestPSO(
            30,
            size,
            {"c1": 1.5, "c2": 1.5, "w": 0.6},
            bounds=(-np.ones(size), np.ones(size)),
            bh_strategy="nearest",
            velocity_clamp=(-0.6, 0.6),
        )
        _, best = swarm.optimize(errors_in_turn, 100, verbose=False, X=X, y=y, hidden=hidden)
    model = MLPRegressor(hidden_layer_sizes=[hidden], activation="logistic", solver="lbfgs", warm_start=True)
    with warnings.catch_warnings(action="ignore"):
        model.set_params(max_iter=1).fit(X, y)
        first, biases, second, bias = layers(best, X.shape[1], hidden)
        model.coefs_, model.intercepts_ = [first, second[:, None]], [biases, bias]
        return model.set_params(max_iter=500).fit(X, y)


def pygad_search(X, y, seed, coding, hidden=10):
    """The best weights and the number of evaluations, with 10-bit or real genes."""
    import pygad

    size, tried = (X.shape[1] + 2) * hidden + 1, []

    def decoded(genes):
        return (
            genes
            if coding == "real"
            else genes.reshape(len(genes), size, 10) @ 2 ** np.arange(9, -1, -1) / 1023 - 0.5
        )

    def fitness(_, genes, __):
        tried.append(len(genes))
        return 1 / errors(decoded(genes), X, y, hidden)

    if coding == "real":
        genes = {"num_genes": size, "init_range_low": -0.5, "init_range_high": 0.5}
        genes |= {
            "random_mutation_min_val": -0.5,
            "random_mutation_max_val": 0.5,
            "mutation_by_replacement": True,
        }
    else:
        genes = {"num_genes": 10 * size, "gene_type": int, "gene_space": [0, 1]}
    search = pygad.GA(
        num_generations=50,
        sol_per_pop=40,
        num_parents_mating=36,
        keep_elitism=4,
        parent_selection_type="rws",
        crossover_probability=0.7,
        mutation_probability=0.01,
        fitness_func=fitness,
        fitness_batch_size=40,
        random_seed=seed,
        suppress_warnings=True,
        **genes,
    )
    search.run()
    return decoded(search.population[[np.argmax(search.last_generation_fitness)]])[0], sum(tried)
