# The default model, laid out as results.json. mgcv makes every fit, and the penalty's weight is found by a root search,
# so no step is shared with the product's own loop. Usage: Rscript default_model.R JOBS.json
z <- qnorm(0.975)

answer <- function(job) {
  table <- read.csv(job$table, na.strings = "", encoding = "UTF-8")
  y <- table$y
  known <- if (is.null(job$test_where)) rep(TRUE, nrow(table)) else table$year == 2025
  quantities <- c("age", "sodium", "dose")

  gaps <- Filter(function(gap) sum(gap & known) >= 5, lapply(table[c(quantities, "ward")], is.na))
  medians <- sapply(table[known, quantities], median, na.rm = TRUE)
  varied <- Filter(function(x) length(unique(na.omit(x))) >= 10, table[known, quantities])
  knots <- lapply(varied, function(x) unique(quantile(x, c(5, 35, 65, 95) / 100, na.rm = TRUE, names = FALSE)))
  bounds <- lapply(varied, function(x) c(sort(x)[5], -sort(-x)[5]))
  filled <- Map(function(x, m) replace(x, is.na(x), m), table[quantities], medians)
  for (name in names(bounds)) filled[[name]] <- pmin(pmax(filled[[name]], bounds[[name]][1]), bounds[[name]][2])
  levels <- sort(unique(na.omit(table$ward)), method = "radix")
  ward <- replace(table$ward, is.na(table$ward), if (is.null(gaps$ward)) names(which.max(table(table$ward[known]))) else levels[1])

  columns <- function(name, x, curved) {
    block <- cbind(x, if (name %in% curved) Hmisc::rcspline.eval(x, knots[[name]]))
    `colnames<-`(block, paste0(name, strrep("'", seq_len(ncol(block)) - 1)))
  }
  design <- function(curved) cbind(
    do.call(cbind, Map(columns, quantities, filled, list(curved))),
    sapply(setNames(levels[-1], paste0("ward=", levels[-1])), `==`, ward),
    do.call(cbind, setNames(gaps, sprintf("%s=(missing)", names(gaps)))))
  owner <- function(terms) sub("'+$|(?<=^ward)=.*", "", terms, perl = TRUE)

  # The penalty as its definition gives it, then the matrix of that quadratic form.
  penalty_of <- function(X) {
    size <- function(b) sum(sapply(split(seq_along(b), owner(colnames(X))), function(i) {
      name <- owner(colnames(X))[i[1]]; share <- X[known, i, drop = FALSE] %*% b[i]
      if (name == "ward") sum(scale(c(0, b[i]), scale = FALSE)^2) / 2
      else if (name %in% quantities) mean((share - mean(share))^2) else b[i]^2 / 4
    }))
    unit <- diag(ncol(X))
    outer(1:ncol(X), 1:ncol(X), Vectorize(function(i, j) (size(unit[i, ] + unit[j, ]) - size(unit[i, ] - unit[j, ])) / 4))
  }
  penalties <- list()
  fit <- function(curved, rows, weight = NULL) {
    X <- design(curved); key <- paste(c("with", curved), collapse = " ")
    if (is.null(penalties[[key]])) penalties[[key]] <<- penalty_of(X)
    P <- penalties[[key]]; root <- solve(chol(P)); W <- scale(X[rows, ], scale = FALSE) %*% root
    model <- mgcv::gam(y[rows] ~ W, family = binomial, paraPen = list(W = list(diag(ncol(W)))), fit = FALSE)
    at <- function(weight) mgcv::gam(G = model, sp = weight, control = list(epsilon = 1e-13))
    mackay <- function(power) { found <- at(exp(power)); log(sum(found$edf) / (sum(coef(found)[-1]^2) + 1 / 4)) - power }
    if (is.null(weight)) weight <- exp(uniroot(mackay, c(0, 5), tol = 1e-10, extendInt = "yes")$root)
    found <- at(weight)
    back <- rbind(c(1, -colMeans(X[rows, ]) %*% root), cbind(0, root))
    list(beta = setNames(drop(back %*% coef(found)), c("(Intercept)", colnames(X))), V = back %*% found$Vp %*% t(back),
         weight = weight, terms = sum(found$edf) - 1, p = unname(fitted(found)), deviance = deviance(found), curved = curved)
  }

  # The score of the spline's terms, net of the straight line, against its variance once the fitted terms are allowed for.
  score_test <- function(name, straight, rows) {
    x <- filled[[name]]; spline <- Hmisc::rcspline.eval(x, knots[[name]])
    added <- (spline - cbind(1, x) %*% coef(lm(spline[known, ] ~ x[known])))[rows, ]
    w <- straight$p * (1 - straight$p); cross <- t(added) %*% (w * cbind(1, design(NULL))[rows, ])
    score <- colSums(added * (y[rows] - straight$p))
    pchisq(sum(score * solve(t(added) %*% (w * added) - cross %*% straight$V %*% t(cross), score)), 2, lower.tail = FALSE)
  }
  chosen <- function(rows) {
    straight <- fit(NULL, rows); tests <- sapply(names(knots), score_test, straight, rows)
    c(if (any(tests < 0.01)) fit(names(which(tests < 0.01)), rows) else straight, list(tests = tests))
  }
  predicted <- function(model, rows) drop(plogis(cbind(1, design(model$curved))[rows, ] %*% model$beta))
  wins <- function(truth, p) c((sign(outer(p[truth == 1], p[truth == 0], "-")) + 1) / 2)

  final <- chosen(known); choices <- 1
  if (all(known)) {
    loadNamespace("caret"); set.seed(1234)
    repeats <- lapply(seq_len(job$repeats), function(.) caret::createFolds(factor(y), job$folds, list = FALSE))
    runs <- lapply(repeats, function(fold) {
      models <- lapply(seq_len(job$folds), function(i) chosen(fold != i))
      p <- unsplit(lapply(seq_len(job$folds), function(i) predicted(models[[i]], fold == i)), fold)
      list(p = p, wins = unlist(Map(wins, split(y, fold), split(p, fold))), curves = lapply(models, `[[`, "curved"))
    })
    choices <- length(unique(do.call(c, lapply(runs, `[[`, "curves"))))
    likelihoods <- sapply(runs, function(run) sum(dbinom(y, 1, run$p, log = TRUE)))
    p <- runs[[which(likelihoods == median(likelihoods))]]$p; auc <- mean(unlist(lapply(runs, `[[`, "wins")))
  } else {
    p <- predicted(final, !known); auc <- mean(wins(y[!known], p))
  }

  effects <- fit(final$curved, known, weight = 1); beta <- effects$beta; V <- effects$V
  variable <- function(name) {
    i <- owner(names(beta)) == name
    found <- list(filled_with = medians[[name]], p_value = pchisq(sum(beta[i] * solve(V[i, i], beta[i])), sum(i), lower.tail = FALSE))
    if (name %in% names(knots)) found <- c(found, list(linearity_p_value = final$tests[[name]], bounds = bounds[[name]]))
    if (!name %in% final$curved) return(found)
    at <- unname(quantile(table[known, name], 1:3 / 4, na.rm = TRUE))
    basis <- columns(name, at, name)
    against_median <- function(k) {
      change <- basis[k, ] - basis[2, ]; log_ratio <- sum(change * beta[i]); se <- sqrt(sum(change * V[i, i] %*% change))
      list(value = at[k], odds_ratio = exp(log_ratio), odds_ratio_ci = exp(log_ratio + c(-z, z) * se))
    }
    c(found, list(knots = knots[[name]], curve = list(quartiles = lapply(c(1, 3), against_median))))
  }
  judged <- y[if (all(known)) known else !known]
  list(choices = choices, probabilities = predicted(final, seq_along(y)), results = list(
    model = list(
      deviance = final$deviance, penalty = final$weight, effective_terms = final$terms, equation = as.list(final$beta),
      coefficients = Map(function(b, s) list(estimate = b, std_error = s), beta, sqrt(diag(V))),
      variables = sapply(quantities, variable, simplify = FALSE)),
    validation = list(rows = length(p), metrics = list(brier = mean((p - judged)^2)), roc = list(auc = auc))))
}

jobs <- jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE)
cat(jsonlite::toJSON(lapply(jobs, answer), auto_unbox = TRUE, digits = NA))
