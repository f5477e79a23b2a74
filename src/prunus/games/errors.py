"""What can go wrong with a game, as errors and warnings."""


class RulesError(ValueError):
    """The rules break the `Game` contract, so no search of them could be trusted."""


class LimitError(ValueError):
    """A game or a request is past one of the stated limits."""


class AlgorithmError(ValueError):
    """An algorithm does not fit the game. The message says why."""


class WeightsError(ValueError):
    """Weights are damaged, or were learned for another game."""


class DivergenceError(ArithmeticError):
    """Learning ran away, and its weights are of no use."""


class InterpretedWarning(UserWarning):
    """The rules did not compile: the answer is right, but far slower to get."""


class DepthWarning(UserWarning):
    """`solve` met a line longer than the depth limit, so its answer is not proven."""


class StrategyError(ValueError):
    """A strategy cannot be built or read, or it does not do what it claims."""
