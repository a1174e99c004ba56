"""Fits and judges the candidates of an automatic search."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tsplug import History
from tsplug.specs import ArimaOrders, ArimaSpec, AutoArimaSpec
from tsplug_native.arima.fitting import design_of
from tsplug_native.arima.objective import CONDITIONAL
from tsplug_native.arima.optimum import Optimum, covariance
from tsplug_native.arima.sample import Sample
from tsplug_native.arima.search import Choice

# R's Hessian fails for want of scaling when a regression coefficient's scale is beyond this factor from 1.
FARTHEST_ORDINARY_SCALE = 1e6


def constants_of(differencing: ArimaOrders, constant: bool) -> tuple[str, ...]:
    return () if not constant else ("drift",) if differencing.lost else ("intercept",)


@dataclass(slots=True)
class Candidate:
    choice: Choice
    optimum: Optimum
    criteria: tuple[float, float, float]  # AIC, AICc, BIC
    criterion: float  # infinite once the candidate is ruled out
    checked: bool = False


@dataclass
class Candidates:
    """The candidates tried on one series with one differencing, and the best of them."""

    spec: AutoArimaSpec
    history: History
    differencing: ArimaOrders
    regressors: tuple[int, ...]
    approximate: bool
    tried: list[Candidate] = field(default_factory=list)
    best: Candidate | None = None
    trace: list[tuple[str, float]] = field(default_factory=list)
    scale_misleads_r: bool = False

    def __post_init__(self) -> None:
        _, d, _, _, D, _, _ = self.differencing
        self.observed = int(np.count_nonzero(~np.isnan(self.history.y)))
        self.rows = self.observed - d - D * self.history.frequency
        self._samples: dict[bool, Sample] = {}
        self._offset = self._likelihood_offset() if self.approximate else 0.0

    def improves(self, *choices: Choice) -> Choice | None:
        """Fit the candidates, and keep and return the best of them if it is the best so far."""
        fits = [self.fit(choice, self.approximate) for choice in choices]
        self.tried += fits
        for candidate in sorted(fits, key=lambda each: each.criterion):
            if candidate.criterion < (self.best.criterion if self.best else math.inf) and self.admits(candidate):
                self.best = candidate
                return candidate.choice
        return None

    def ranked(self) -> Iterator[Choice]:
        """The candidates from best to worst, those ruled out last."""
        for candidate in sorted(self.tried, key=lambda each: each.criterion):
            if self.admits(candidate):
                yield candidate.choice
        yield from (candidate.choice for candidate in self.tried if candidate.criterion == math.inf)

    def fit(self, choice: Choice, approximate: bool) -> Candidate:
        _, d, _, _, D, _, period = self.differencing
        orders = ArimaOrders(choice.p, d, choice.q, choice.P, D, choice.Q, period)
        method = self.spec.method or ("CSS" if approximate else "CSS-ML")
        optimum = Optimum.find(orders, self._sample(choice.constant), method)
        criteria = (math.inf, math.inf, math.inf)
        perfect = optimum.sample.exact and not any(choice[:4])
        if (optimum.as_in_r or perfect) and optimum.roots_clear and self.rows > 0:
            loglik = math.inf if perfect else optimum.loglik
            if optimum.scoring == CONDITIONAL and not perfect:
                loglik = -0.5 * (self._offset * approximate + self.rows * math.log(optimum.sigma2))
            criteria = ArimaSpec.criteria(loglik, optimum.parameters.shape[1], self.rows)
        ic = "aic" if self.observed <= 3 else self.spec.ic
        candidate = Candidate(choice, optimum, criteria, criteria[("aic", "aicc", "bic").index(ic)])
        if self.spec.trace:
            self.admits(candidate)
            names = [self.history.xreg_names[k] for k in self.regressors]
            label = orders.label([*constants_of(self.differencing, choice.constant), *names])
            self.trace.append((label, candidate.criterion))
            print(f" {label:45}: {candidate.criterion:.7g}")
        return candidate

    def admits(self, candidate: Candidate) -> bool:
        """Whether it is in the running and has standard errors. Those are dear, so losers are never asked."""
        if candidate.criterion < math.inf and not candidate.checked:
            candidate.checked = True
            if not self._has_standard_errors(candidate.optimum):
                candidate.criterion = math.inf
        return candidate.criterion < math.inf

    def _has_standard_errors(self, optimum: Optimum) -> bool:
        scale, point = optimum.parameters[1], optimum.parameters[2]
        if not scale.any():
            return True
        place = (optimum.orders, optimum.sample, optimum.scoring, point, scale)
        found, r_inverts = covariance(*place, steps_of_r=True)
        if r_inverts and (found.diagonal() >= 0).all():
            return True
        extreme = optimum.sample.tiny or max(scale.max(), 1 / scale.min()) > FARTHEST_ORDINARY_SCALE
        rescued = extreme and bool((covariance(*place, steps_of_r=False)[0].diagonal() >= 0).all())
        self.scale_misleads_r |= rescued
        return rescued

    def _sample(self, constant: bool) -> Sample:
        if constant not in self._samples:
            history = self.history
            design = design_of(history, constants_of(self.differencing, constant), self.regressors, history.offset)
            self._samples[constant] = Sample.of(history.y, design, self.differencing)
        return self._samples[constant]

    def _likelihood_offset(self) -> float:
        """What puts a criterion from conditional squares on the likelihood's scale."""
        plain = Optimum.find(self.differencing, self._sample(not self.differencing.lost), "CSS-ML")
        return -2 * plain.loglik - self.observed * math.log(plain.sigma2) if plain.as_in_r else 0.0
