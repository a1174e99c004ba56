"""R's spellings of the models that run only in R."""

from tsplug import RFunction

FUNCTIONS = (
    RFunction("forecast::arfima(y, drange, estim = c('mle', 'ls'), model, lambda, biasadj, xreg, x, ...)", "r.arfima"),
)
