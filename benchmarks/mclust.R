# Usage: Rscript mclust.R TASK VALUES RESULT. Both files hold doubles.
# The result is seconds, peak bytes, and then what the task returns.
arguments <- commandArgs(TRUE)
if (!suppressMessages(require(mclust, quietly = TRUE))) quit(status = 3)
x <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)
n <- length(x)

measured <- function(work) {
  times <- c()
  while (sum(times) < 1) {
    before <- sum(gc(reset = TRUE)[, 2])
    set.seed(1)
    start <- Sys.time()
    result <- work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    memory <- gc()
    peak <- (sum(memory[, ncol(memory)]) - before) * 2^20
  }
  list(cost = c(min(times), peak), result = result)
}

tasks <- list(
  me = function() {
    # From mclust's own start. Its tolerance is relative, so 1e-8 is divided by the likelihood.
    z <- unmap(1 + (x >= median(x)))
    size <- 1 + abs(me(x, "V", z)$loglik)
    run <- measured(function() me(x, "V", z, control = emControl(tol = 1e-8 / size)))
    with(run$result$parameters, c(run$cost, pro, mean, sqrt(variance$sigmasq)))
  },
  bic = function() {
    run <- measured(function() mclustBIC(x, verbose = FALSE))
    parameters <- c(2 * 1:9, 3 * 1:9 - 1)
    c(run$cost, (c(run$result[, c("E", "V")]) + parameters * log(n)) / 2)
  },
  bootstrap = function() {
    model <- Mclust(x, 2, "V", verbose = FALSE)
    run <- measured(function() MclustBootstrap(model, nboot = 1000, verbose = FALSE))
    # The same seed gives its samples again, so that the product can be judged on them too.
    set.seed(1)
    counts <- replicate(1000, tabulate(match(x[sample(n, n, TRUE)], unique(x)), length(unique(x))))
    with(run$result, c(run$cost, cbind(pro, mean[, 1, ], sqrt(variance[, 1, 1, ]), t(counts))))
  }
)
writeBin(as.double(tasks[[arguments[1]]]()), arguments[3])
