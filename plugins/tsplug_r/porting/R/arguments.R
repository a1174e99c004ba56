# The arguments of a call, evaluated: its data as numbers, and the others as literals in the text of a call.

mapped <- readLines(file.path(folder, "mapped"))
GENERICS <- c("forecast", "forecast.ets", "predict", "simulate")
MODELS <- c("fc_model", "forecast", "Arima", "ar", "HoltWinters", "tslm", "stl", "mstl", "ets", "bats")
SERIES <- c("x", "y", "xdata", "newdata", "object")

# Only what the function would evaluate anyway is evaluated here.
given_arguments <- function(package, name, fn, frame) {
  if (!name %in% c(mapped, GENERICS)) return(NULL)
  formal <- setdiff(names(formals(fn)), "...")
  given <- formal[!vapply(formal, function(each) eval(call("missing", as.name(each)), frame), NA)]
  has_dots <- "..." %in% names(formals(fn))
  if (name == "tslm") {
    unread <- c(intersect(given, "subset"), setdiff(eval(quote(...names()), frame), "na.action"))
    return(c(mget(intersect(given, c("lambda", "biasadj")), frame), sapply(unread, as.name, simplify = FALSE)))
  }
  values <- mget(given, frame)
  is_other_object <- name %in% GENERICS && !(inherits(values$object, MODELS) || is.numeric(values$object))
  if (!has_dots || package == "astsa" || is_other_object) return(values)
  dots <- as.list(eval(quote(substitute(list(...))), frame))[-1]
  for (at in which(!vapply(dots, identical, NA, quote(expr = )))) dots[at] <- list(eval(call("...elt", at), frame))
  c(values, dots)
}

# The arguments of a generic, by the names that its method gives them.
matched_to_method <- function(generic, arguments) {
  object <- arguments$object
  find <- function(generic, classes) Find(Negate(is.null), lapply(classes, function(class) {
    get0(paste0(generic, ".", class), asNamespace(if (generic == "predict") "stats" else "forecast"), inherits = FALSE)
  }))
  method <- find(generic, .class2(object))
  if (is.null(method)) method <- find("forecast", c(.class2(object), "ts"))  # which predict falls back on
  places <- as.list(match.call(method, as.call(c(quote(f), `names<-`(as.list(seq_along(arguments)), names(arguments))))))
  arguments <- `names<-`(arguments[unlist(places[-1])], names(places)[-1])
  arguments <- arguments[!vapply(arguments, identical, NA, quote(expr = ))]
  # Some methods do not follow the fit's own setting.
  if (isFALSE(formals(method)$biasadj) && is.null(arguments$biasadj) && !is.numeric(object)) arguments$biasadj <- FALSE
  arguments
}

describe_arguments <- function(name, arguments) {
  record <- list()
  if (isTRUE(attr(arguments[["lambda"]], "biasadj")) && name == "Arima") arguments$biasadj <- TRUE
  for (role in intersect(names(arguments), c(SERIES, "xreg", "newxreg", "model", "bootstrapped_series"))) {
    value <- arguments[[role]]
    if (is.null(value) || is.character(value)) next
    arguments[[role]] <- as.name(role)
    if (role == "newdata" && !is.numeric(value)) next  # of a tslm, whose design is recorded
    if (inherits(value, "mstl") || (is.list(value) && !is.data.frame(value))) {
      record$source <- fingerprint(value)
    } else if (role %in% SERIES) {
      record[c("y", "y.columns", "y.tsp", "y.msts")] <- series_parts(value)
    } else {
      record <- c(record, table_parts(role, value))
    }
  }
  call <- as.call(c(as.name(name), lapply(arguments, as_literal)))
  c(record, list(call = paste(deparse(call, 500L, control = c("digits17", "niceNames")), collapse = " ")))
}

series_parts <- function(value) {
  y <- as.ts(value)
  list(as.double(y), if (NCOL(y) > 1) make.unique(colnames(y)), attr(y, "tsp"), attr(value, "msts"))
}

table_parts <- function(role, value) {
  value <- data.matrix(if (is.data.frame(value)) value else as.matrix(value))
  columns <- if (is.null(colnames(value))) character(ncol(value)) else colnames(value)
  `names<-`(list(as.double(value), columns), c(role, paste0(role, ".columns")))
}

as_literal <- function(value) {
  if (is.null(value) || is.name(value)) return(value)
  if (is.function(value)) {
    known <- Find(function(each) identical(copies[[each]], value), names(copies))
    return(as.name(if (is.null(known)) "<a function>" else sub(".*::", "", known)))
  }
  if (length(value) > 400 || !(is.atomic(value) || is.list(value))) return(as.name("<data>"))
  if (is.list(value)) return(as.call(c(quote(list), lapply(value, as_literal))))
  labels <- names(value)
  value <- if (is.numeric(value)) as.double(value) else as.vector(value)
  if (length(value) > 1 && length(labels) && all(nzchar(labels)) && !anyDuplicated(labels)) names(value) <- labels
  value
}

# Tells a fitted object again by its numbers, after it was copied, renamed, saved or sent from another process.
fingerprint <- function(object) {
  numbers <- if (is.list(object)) rapply(unclass(object), function(part) if (is.numeric(part)) as.double(part)) else object
  numbers <- as.double(numbers)
  numbers <- numbers[is.finite(numbers)]
  adjusts <- is.list(object) && isTRUE(attr(object[["lambda"]], "biasadj"))
  sprintf("%s %d %a", paste(class(object), collapse = " "), adjusts, sum(sin(numbers) * seq_along(numbers)))
}
