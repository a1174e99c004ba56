# Runs before a user's script: names the command that adds a package which the script lacks.
local({
  hint <- function(condition) {
    lacking <- "^.*there is no package called .([A-Za-z][A-Za-z0-9.]*).$"
    if (grepl(lacking, text <- conditionMessage(condition))) {
      message(sub("PACKAGE", sub(lacking, "\\1", text), Sys.getenv("TSPLUG_R_REMEDY"), fixed = TRUE))
    }
  }
  globalCallingHandlers(error = hint, warning = hint)
})
