# Where in the script a call is made. Rscript numbers the lines of each top-level expression from 1.

script <- new.env()

follow_script <- function() {
  lines <- readLines(file.path(folder, "script"), warn = FALSE)
  # Rscript runs what comes before a syntax error.
  while (is.null(parsed <- tryCatch(parse(text = lines, keep.source = TRUE), error = function(condition) NULL))) {
    lines <- lines[-length(lines)]
  }
  script$spans <- lapply(attr(parsed, "srcref"), function(each) as.integer(each)[c(1, 3)])
  script$texts <- vapply(attr(parsed, "srcref"), function(each) paste(as.character(each), collapse = "\n"), "")
  names_watched <- sub(".*::", "", watched)
  script$has_model <- vapply(parsed, function(each) any(all.names(each) %in% names_watched), NA)
  script$running <- NA_integer_
  options(keep.source = TRUE)
  if (nzchar(Sys.getenv("TSPLUG_PORT_STARTED"))) return()  # a worker that the script started
  Sys.setenv(TSPLUG_PORT_STARTED = "yes")
  installed <- c("forecast", "astsa")[nzchar(c(system.file(package = "forecast"), system.file(package = "astsa")))]
  versions <- vapply(installed, function(each) format(utils::packageVersion(each)), "")
  send(list(of = c("R", installed), versions = c(format(getRversion()), versions)))
  script$running <- 0L
  next_expression()
  addTaskCallback(next_expression, name = "tsplug")
  globalCallingHandlers(error = function(condition) {
    absent <- if (inherits(condition, "packageNotFoundError")) condition$package
    send(list(stopped = conditionMessage(condition), absent = absent, line = unlist(script$spans[script$running])[1]))
  })
}

next_expression <- function(...) {
  script$running <- script$running + 1L
  # A top-level loop loses its line numbers when it is compiled.
  compiler::enableJIT(if (isTRUE(script$has_model[script$running])) 2 else 3)
  TRUE
}

# The statements and functions that are running, innermost first, each as a file and its first and last line.
place_of <- function(depth) {
  calls <- sys.calls()
  files <- character()
  spans <- integer()
  for (frame in rev(seq_len(depth))) {
    for (source in list(if (frame < depth) attr(sys.function(frame), "srcref"), attr(calls[[frame]], "srcref"))) {
      if (is.null(source) || is.null(origin <- origin_of(attr(source, "srcfile")))) next
      files <- c(files, origin$file)
      spans <- c(spans, as.integer(source)[c(1, 3)] + origin$lines_before)
    }
  }
  top <- unlist(script$spans[script$running])
  written <- deparse(calls[[depth]], width.cutoff = 500L, nlines = 1L)
  list(files = c(files, if (length(top)) ""), spans = c(spans, top), written = written)
}

origin_of <- function(source) {
  if (is.null(source$tsplug_origin)) {
    source$tsplug_origin <- if (isTRUE(source$isFile)) {
      list(file = if (grepl("^[/~]", source$filename)) source$filename else file.path(source$wd, source$filename), lines_before = 0L)
    } else {
      same <- which(startsWith(trimws(paste(source$lines, collapse = "\n")), script$texts))
      same <- same[is.na(script$running) | same <= script$running]
      same <- same[nchar(script$texts[same]) == max(0, nchar(script$texts[same]))]
      if (length(same)) list(file = "", lines_before = script$spans[[max(same)]][1] - 1L)
    }
  }
  source$tsplug_origin
}
