# Runs before the script that is ported, and leaves nothing in its workspace.
local({
  recorder <- new.env(parent = asNamespace("stats"))
  for (file in readLines(file.path(Sys.getenv("TSPLUG_PORT"), "sources"))) sys.source(file, recorder)
  recorder$start()
})
