# croston, stats::HoltWinters and nnetar.
source("r_reference/cases.R")

series <- list(
  air = AirPassengers, deaths = USAccDeaths, gas = UKgas, usage = WWWusage, lynx = lynx, sparse = discoveries,
  gappy = with_gaps(USAccDeaths, c(20, 21)), short = first(AirPassengers, 13)
)
case <- case_of(series, function(fit) {
  if (!inherits(fit, "HoltWinters")) return(list())
  list(coef = c(unlist(Filter(is.numeric, lapply(fit[c("alpha", "beta", "gamma")], unname))), coef(fit)))
})
smoothed <- function(...) forecast(HoltWinters(...), H)
networks <- function(...) forecast(nnetar(...), H, PI = TRUE, npaths = 20)
stats <- function(text = NULL) sprintf("holt_winters(%s)", paste(c("dialect='stats'", text), collapse = ", "))

cases <- list(
  case("sparse", "croston()", croston(y, H)),
  case("sparse", "croston(alpha=0.3, type='sba')", croston(y, H, 0.3, "sba")),
  case("sparse", "croston(alpha=0.3, type='sbj')", croston(y, H, 0.3, "sbj")),
  case("air", stats(), smoothed(y)),
  case("deaths", stats("start_periods=3"), smoothed(y, start.periods = 3)),
  case("gas", stats("beta=False"), smoothed(y, beta = FALSE)),
  case("gas", stats("alpha=0.2, beta=0"), smoothed(y, 0.2, 0)),
  case("gas", stats("l_start=120, b_start=1"), smoothed(y, l.start = 120, b.start = 1)),
  case("gas", stats("s_start=(40, 5, -40, -5)"), smoothed(y, s.start = c(40, 5, -40, -5))),
  case("deaths", stats("optim_start=(1, 0.5, 0)"), smoothed(y, optim.start = c(alpha = 1, beta = 0.5, gamma = 0))),
  case("usage", stats("gamma=False"), smoothed(y, gamma = FALSE)),
  case("deaths", stats("beta=False, gamma=False"), smoothed(y, beta = FALSE, gamma = FALSE)),
  case("air", stats("seasonal='multiplicative'"), smoothed(y, seasonal = "multiplicative")),
  # A decay makes the minimum distinct, so that R repeats itself on any machine.
  case("lynx", "nnetar(decay=0.5, repeats=4, npaths=20, conformal=False)", networks(y, decay = 0.5, repeats = 4)),
  case("air", "nnetar(P=2, decay=0.5, repeats=4, npaths=20, conformal=False)", networks(y, P = 2, decay = 0.5, repeats = 4)),
  case("gas", "nnetar(p=0, size=3, decay=1, box_cox=0, npaths=20, conformal=False)", networks(y, 0, size = 3, decay = 1, lambda = 0)),
  case("gappy", "nnetar(decay=0.5, repeats=4, npaths=20, conformal=False)", networks(y, decay = 0.5, repeats = 4)),
  case("short", "nnetar(decay=0.5, repeats=4, npaths=20, conformal=False)", networks(y, decay = 0.5, repeats = 4)),
  case("usage", "nnetar(maxit=10, npaths=20, conformal=False)", networks(y, maxit = 10))
)
record_cases("classics", series, lapply(cases, function(each) {
  Filter(Negate(is.null), each[setdiff(names(each), if (startsWith(each$model, "nnetar")) c("fitted", "residuals"))])
}))
