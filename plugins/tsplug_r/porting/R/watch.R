# Gives the script copies of the model functions that report their calls. The packages go on calling the originals.

folder <- Sys.getenv("TSPLUG_PORT")
watched <- readLines(file.path(folder, "watched"))  # as package::name
packages <- unique(sub("::.*", "", watched))
copies <- new.env()
seeded <- new.env()

start <- function() {
  for (package in packages) setHook(packageEvent(package, "attach"), replace_attached)
  # A script finds these before base's, and a package's code does not.
  attach(list(`::` = exported, `:::` = internal, set.seed = set_seed), name = "tsplug", warn.conflicts = FALSE)
  follow_script()
}

replace_attached <- function(package, ...) {
  attached <- as.environment(paste0("package:", package))
  for (name in intersect(sub(".*::", "", watched[startsWith(watched, paste0(package, "::"))]), names(attached))) {
    unlockBinding(name, attached)
    attached[[name]] <- for_script(package, name, attached[[name]])
    lockBinding(name, attached)
  }
}

accessor <- function(lookup) function(package, name) {
  package <- as.character(substitute(package))
  name <- as.character(substitute(name))
  for_script(package, name, do.call(lookup, list(package, name)))
}
exported <- accessor(`::`)
internal <- accessor(`:::`)

for_script <- function(package, name, original) {
  full_name <- paste0(package, "::", name)
  if (full_name == "base::set.seed") return(set_seed)
  if (!full_name %in% watched) return(original)
  # A wrapper would change what `substitute`, `match.call` and `parent.frame` give, and a copy does not.
  if (is.null(copies[[full_name]])) {
    copy <- original
    # The mention of `browser` keeps R from compiling the copy, which takes longer than many fits.
    body(copy) <- call("{", quote(if (FALSE) browser()), as.call(list(enter, package, name)), body(original))
    copies[[full_name]] <- copy
  }
  copies[[full_name]]
}

set_seed <- function(seed, ...) {
  set.seed(seed, ...)
  usual <- identical(RNGkind(), c("Mersenne-Twister", "Inversion", "Rejection"))
  seeded$seed <- if (usual && !is.null(seed)) as.integer(seed)
  seeded$state <- random_state()
  invisible()
}

random_state <- function() globalenv()$.Random.seed

enter <- function(package, name) {
  depth <- sys.parent()
  frame <- parent.frame()
  if (environmentName(topenv(parent.frame(2))) %in% packages) return()  # as when tsCV is handed rwf
  place <- place_of(depth)
  arguments <- given_arguments(package, name, sys.function(depth), frame)
  if (is.null(random_state())) set.seed(NULL)  # else the first compiled code would seem to have drawn
  state <- random_state()
  seed <- if (identical(state, seeded$state)) seeded$seed
  leave <- function(result) {
    draws <- list(seed = seed, drew = !identical(state, random_state()))
    # A fault in the record must not stop the script.
    described <- tryCatch(
      suppressWarnings(describe(name, arguments, result)),
      error = function(condition) list(problem = paste("The call could not be recorded:", conditionMessage(condition)))
    )
    send(c(list(package = package, name = name), place, draws, described))
  }
  do.call(on.exit, list(as.call(list(leave, quote(returnValue()))), add = TRUE), envir = frame)
}

# A flat list of numbers and text, as records.py reads it. Each process has its own file, for parallel scripts.
send <- function(record) {
  record <- record[lengths(record) > 0]
  is_text <- vapply(record, is.character, NA)
  words <- enc2utf8(c(names(record), unlist(record[is_text], use.names = FALSE)))
  words <- writeBin(words, raw(), useBytes = TRUE)
  numbers <- c(lengths(record), is_text, unlist(lapply(record[!is_text], as.double), use.names = FALSE))
  header <- c(as.double(Sys.time()), length(record), length(numbers), length(words))
  file <- file(file.path(folder, paste0(Sys.getpid(), ".records")), "ab")
  on.exit(close(file))
  writeBin(c(writeBin(as.double(c(header, numbers)), raw()), words), file)
}
