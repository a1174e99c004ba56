# `library` takes milliseconds even when the package is attached.
attach_packages <- function(packages) {
  for (package in setdiff(packages, .packages())) library(package, character.only = TRUE)
}

failure <- function(message, absent = NULL) list(error = message, absent = absent)

# Runs code among the given variables. Warnings are collected here because nothing outside R would see them.
evaluate <- function(code, variables) {
  warnings <- character()
  collect <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  result <- tryCatch(
    withCallingHandlers(
      list(value = eval(parse(text = code, encoding = "UTF-8"), list2env(variables, parent = globalenv()))),
      warning = collect,
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) failure(conditionMessage(condition), if (inherits(condition, "packageNotFoundError")) condition$package)
  )
  c(result, list(warnings = unique(warnings)))
}
