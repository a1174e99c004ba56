# What a call gave the script.

describe <- function(name, arguments, result) {
  if (is.null(result)) return(list(problem = "R stopped with an error in this call."))
  if (is.null(arguments) || name == "simulate") return(list())
  if (inherits(result, "mlm")) return(list(problem = "tsplug's tslm takes one series, and this call has several."))
  object <- arguments[["object"]]
  if (name %in% GENERICS) {
    if (!(inherits(object, MODELS) || is.numeric(object))) {
      return(list(problem = sprintf("tsplug has no model for an object of the class %s.", class(object)[1])))
    }
    arguments <- matched_to_method(name, arguments)
  }
  fit <- if (name == "sarima") result$fit else if (inherits(result, "forecast")) result$model else result
  record <- describe_arguments(name, arguments)
  if (name == "tslm") record <- c(record, regression_parts(result))
  if (inherits(object, "tslm")) record <- c(record, regressors_ahead(name, object, arguments))
  is_new_fit <- is.null(object) || is.numeric(object) || inherits(object, "stl")
  if (is_new_fit) {
    record$keys <- c(fingerprint(result), if (!identical(fit, result) && !is_of_adjusted(result)) fingerprint(fit))
    record <- c(record, estimates(fit, result))
  }
  c(record, forecasts(name, result, arguments))
}

# The model inside such a result is of the seasonally adjusted series alone.
is_of_adjusted <- function(result) {
  inherits(result, "stlm") || (inherits(result, "forecast") && isTRUE(startsWith(result$method[1], "STL")))
}

estimates <- function(fit, result) {
  if (inherits(result, "stlm")) fit <- result$model
  kind <- intersect(class(fit), c("Arima", "ets", "bats", "tslm", "ar", "nnetar", "rw_model", "mean_model"))
  found <- switch(c(kind, "other")[1],
    Arima = c(report_arima(fit), list(residuals = fit$residuals)),
    ets = c(report_ets(fit), list(residuals = fit$residuals)),
    bats = c(report_tbats(fit), list(residuals = fit$errors)),
    tslm = c(report_tslm(fit, NULL), list(residuals = fit$residuals)),
    ar = if (!is.null(fit$asy.se.coef)) c(report_ar(fit, colnames(fit$resid)), list(residuals = fit$resid)),
    nnetar = list(label = fit$method),
    other = list(residuals = one_step_errors(fit)),
    list(residuals = fit$residuals)
  )
  if (is_of_adjusted(result) && length(found$label)) found$label <- paste("STL + ", found$label)
  figures <- found[intersect(c("label", "coef", "se", "sigma2", "loglik", "residuals"), names(found))]
  c(figures, list(coef.names = names(found$coef), se.names = names(found[["se"]])))
}

one_step_errors <- function(fit) {
  if (!inherits(fit, c("HoltWinters", "theta_model", "croston_model", "baggedModel")) || !is.null(fit[["lambda"]])) {
    return(NULL)
  }
  errors <- residuals(fit)
  c(rep(NA, max(0, length(fit[["x"]]) - length(errors))), errors)
}

forecasts <- function(name, result, arguments) {
  if (inherits(result, "forecast")) return(unclass(result)[intersect(c("mean", "lower", "upper", "level"), names(result))])
  if (!name %in% c("predict", "sarima.for")) return(NULL)
  if (is.list(result)) return(list(mean = result$pred, mean.se = result$se))
  if (!identical(colnames(result), c("fit", "upr", "lwr"))) return(list(mean = result))
  level <- if (is.null(arguments$level)) 95 else 100 * arguments$level
  list(mean = result[, "fit"], lower = result[, "lwr"], upper = result[, "upr"], level = level)
}

# tslm's own trend and season are parameters here, and every other column of its design is a regressor.
own_terms <- function(fit) {
  labels <- attr(terms(fit), "term.labels")
  is_own <- c(
    trend = identical(as.double(fit$data$trend), as.double(seq_along(fit$x))),
    season = is.factor(fit$data$season) && identical(as.integer(fit$data$season), as.integer(cycle(fit$x)))
  )
  intersect(names(which(is_own)), labels)
}

other_columns <- function(fit, terms, frame) {
  design <- model.matrix(terms, frame, contrasts.arg = fit$contrasts)
  design[, !attr(design, "assign") %in% c(0, match(own_terms(fit), attr(terms, "term.labels"))), drop = FALSE]
}

regression_parts <- function(fit) {
  if (!attr(terms(fit), "intercept") || !is.null(fit$offset)) {
    return(list(problem = "tsplug's tslm always has an intercept, and never an offset."))
  }
  design <- other_columns(fit, terms(fit), fit$model)
  rows <- match(seq_along(fit$x), setdiff(seq_along(fit$x), fit$na.action))
  c(
    `names<-`(series_parts(fit$x), c("y", "y.columns", "y.tsp", "y.msts")),
    list(formula = paste("y ~", paste(c(1, own_terms(fit)), collapse = " + "))),
    if (ncol(design)) table_parts("xreg", design[rows, , drop = FALSE])
  )
}

# forecast.lm builds the future rows by many rules, so it is run again, as far as the point where it hands them on.
regressors_ahead <- function(name, fit, arguments) {
  if (name == "predict") return(list(problem = "tsplug reproduces forecast() of a tslm, and not predict()."))
  if (setequal(own_terms(fit), attr(terms(fit), "term.labels"))) return(NULL)
  callCC(function(found) {
    registerS3method("predict", "tsplug_rows", envir = asNamespace("stats"), function(object, newdata, ...) {
      terms <- delete.response(terms(object))
      frame <- model.frame(terms, newdata, na.action = na.pass, xlev = object$xlevels)
      found(table_parts("newxreg", other_columns(fit, terms, frame)))
    })
    class(arguments$object) <- c("tsplug_rows", class(fit))
    do.call(asNamespace("forecast")$forecast.lm, arguments)
  })
}
