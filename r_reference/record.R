# Sourced by each script here: record("name", answers) writes name.json, with R's and the packages' versions.
# Named lists and named vectors become objects, matrices lists of rows, and a vector of one value a scalar,
# unless it is wrapped in I(). NA and NaN become null.

json_text <- function(x) {
  x <- gsub('(["\\\\])', "\\\\\\1", enc2utf8(x))
  for (code in 1:31) x <- gsub(intToUtf8(code), sprintf("\\u%04x", code), x, fixed = TRUE)
  sprintf('"%s"', x)
}

json_number <- function(x) sub("Inf", "Infinity", sprintf("%.17g", x), fixed = TRUE)

json <- function(x, indent = "") {
  if (is.null(x)) return("null")
  if (is.matrix(x)) x <- lapply(seq_len(nrow(x)), function(row) I(as.vector(x[row, ])))
  inner <- paste0(indent, " ")
  if (is.list(x)) {
    items <- vapply(x, json, "", indent = inner)
  } else {
    plain <- as.vector(x)
    items <- switch(typeof(plain), character = json_text(plain), logical = tolower(plain), json_number(plain))
    items[is.na(plain)] <- "null"
    if (length(x) == 1 && is.null(names(x)) && !inherits(x, "AsIs")) return(items)
  }
  ends <- if (is.null(names(x))) c("[", "]") else c("{", "}")
  if (!is.null(names(x)) && length(x)) items <- paste0(json_text(names(x)), ": ", items)
  if (!is.list(x) || !length(x)) return(paste0(ends[1], paste(items, collapse = ", "), ends[2]))
  paste0(ends[1], "\n", paste0(inner, items, collapse = ",\n"), "\n", indent, ends[2])
}

record <- function(name, answers, folder = "r_reference") {
  packages <- intersect(c("forecast", "astsa", "urca", "hts"), loadedNamespaces())
  versions <- c(R = format(getRversion()), vapply(packages, function(each) format(packageVersion(each)), ""))
  path <- file.path(Sys.getenv("TSPLUG_RECORD_FOLDER", folder), paste0(name, ".json"))
  writeLines(json(list(versions = versions, answers = answers)), path, useBytes = TRUE)
}
