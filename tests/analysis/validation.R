# R's answers for the evaluation edition, laid out as results.json. Usage: Rscript validation.R JOBS.json
suppressPackageStartupMessages(library(pROC))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
z <- qnorm(0.975)
covariance_of <- function(fit, id) if (is.null(id)) vcov(fit) else sandwich::vcovCL(fit, cluster = id, type = "HC1")
# Under 50 groups, counted as if they were of equal size, intervals follow Student's law.
critical <- function(id) { groups <- length(id)^2 / sum(table(id)^2); if (groups < 50) qt(0.975, groups - 1) else z }
# Half the interval of each row of `at` times the coefficients. It is never less than for independent rows.
margin_of <- function(fit, at, id) {
  se <- function(V) sqrt(diag(at %*% V %*% t(at)))
  pmax(z * se(vcov(fit)), if (is.null(id)) 0 else critical(id) * se(covariance_of(fit, id)))
}
last_term <- function(fit, id) {
  k <- length(coef(fit))
  coef(fit)[[k]] + c(0, -1, 1) * margin_of(fit, diag(k)[k, , drop = FALSE], id)
}

# Obuchowski (1997), from the matrix of all pairs. `wins` may be the difference of two such matrices.
wins_of <- function(y, s) (sign(outer(s[y == 1], s[y == 0], "-")) + 1) / 2
clustered_se <- function(wins, y, id) {
  id <- factor(id)
  sums <- function(values, rows) sapply(split(values - mean(wins), id[rows]), sum)
  a <- sums(rowMeans(wins), y == 1); b <- sums(colMeans(wins), y == 0)
  inflation <- function(rows) { k <- length(unique(id[rows])); k / (k - 1) }
  m <- nrow(wins); n <- ncol(wins)
  sqrt(inflation(y == 1) * sum(a^2) / m^2 + inflation(y == 0) * sum(b^2) / n^2 + 2 * inflation(TRUE) * sum(a * b) / (m * n))
}
area <- function(y, s, id) {
  curve <- roc(y, s, levels = 0:1, direction = "<")
  value <- auc(curve)[1]
  bounds <- if (is.null(id)) ci.auc(curve)[c(1, 3)] else
    value + c(-1, 1) * max(z * sqrt(var(curve)), critical(id) * clustered_se(wins_of(y, s), y, id))
  list(auc = value, auc_ci = pmin(pmax(bounds, 0), 1))
}
# Out of fold, only pairs of one fold count. A row's share of the error is the sum of its pairs' departures from the AUC.
area_in_folds <- function(y, s, id, fold, widening) {
  pairs <- lapply(split(seq_along(y), fold), function(i) wins_of(y[i], s[i]))
  count <- sum(lengths(pairs)); value <- sum(sapply(pairs, sum)) / count
  share <- unsplit(Map(function(wins, truth) {
    replace(replace(0 * truth, truth == 1, rowSums(wins - value)), truth == 0, colSums(wins - value)) / count
  }, pairs, split(y, fold)), fold)
  margin <- z * sqrt(sum(tapply(share, y, function(each) sum(each^2) * length(each) / (length(each) - 1))))
  if (!is.null(id)) {
    sums <- tapply(share, list(id, y), sum); inflation <- function(k) k / (k - 1)
    variance <- sum(inflation(colSums(!is.na(sums))) * colSums(sums^2, na.rm = TRUE)) + 2 * inflation(nrow(sums)) * sum(sums[, 1] * sums[, 2], na.rm = TRUE)
    margin <- max(margin, critical(id) * sqrt(variance))
  }
  list(auc = value, auc_ci = pmin(pmax(value + c(-1, 1) * margin * sqrt(widening), 0), 1))
}
rate_ci <- function(hit, id) {
  if (is.null(id)) return(as.vector(binom.test(sum(hit), length(hit))$conf.int))
  p <- mean(hit)
  n <- min(p * (1 - p) / sum(tapply(hit - p, id, sum)^2) * length(hit)^2 * (z / critical(id))^2, length(hit))
  c(qbeta(0.025, p * n, n - p * n + 1), qbeta(0.975, p * n + 1, n - p * n))
}
ratio <- function(y, p, id) list(observed_expected = mean(y) / mean(p), observed_expected_ci = rate_ci(y, id) / mean(p))
benefit <- function(y, up, t) mean(up * ifelse(y == 1, 1, -t / (1 - t)))

# The run of thresholds, of two digits, round the greatest gain, at which binom.test shows a gain over both plain policies.
useful_range <- function(y, p) {
  low <- as.numeric(outer(10:99, 2:5, sprintf, fmt = "%de-%d"))
  grid <- sort(c(low[low <= 0.5], round(1 - low[low < 0.5], 5)))
  exceeds <- function(hit, rate) length(hit) > 0 && binom.test(sum(hit), length(hit), rate, "greater")$p.value < 0.025
  shown <- sapply(grid, function(t) exceeds(y[p > t] == 1, t) && exceeds(y[p <= t] == 0, 1 - t))
  gain <- sapply(grid, function(t) benefit(y, p > t, t) - max(benefit(y, TRUE, t), 0))
  run <- cumsum(!shown)
  range(grid[shown & run == run[which.max(ifelse(shown, gain, -Inf))]])
}

judge <- function(y, p, id, site, threshold, grid, fold = NULL, widening = 1) {
  area_of <- function(i) if (is.null(fold)) area(y[i], p[i], id[i]) else area_in_folds(y[i], p[i], id[i], fold[i], widening)
  logit <- qlogis(p); up <- p > threshold
  slope <- last_term(glm(y ~ logit, binomial, control = tight), id)
  level <- last_term(glm(y ~ 1, binomial, offset = logit, control = tight), id)
  knots <- quantile(logit, if (min(table(y)) >= 1000) c(.05, .275, .5, .725, .95) else if (min(table(y)) >= 100) c(.05, .35, .65, .95) else c(.1, .5, .9))
  basis <- function(v) cbind(1, splines::ns(v, knots = knots[-c(1, length(knots))], Boundary.knots = range(knots)))
  smooth <- glm(y ~ 0 + basis(logit), binomial, control = tight)
  at <- basis(qlogis(grid$curve))
  middle <- drop(at %*% coef(smooth)); margin <- margin_of(smooth, at, id)
  Filter(Negate(is.null), list(
    rows = length(y), positives = sum(y), roc = area_of(seq_along(y)),
    confusion = list(tp = sum(up & y), fp = sum(up & !y)),
    metrics = list(
      scaled_brier = 1 - mean((y - p)^2) / mean((y - mean(y))^2),
      net_benefit = benefit(y, up, threshold), net_benefit_all = benefit(y, TRUE, threshold),
      sensitivity_ci = rate_ci(up[y == 1], id[y == 1]), precision_ci = rate_ci(y[up], id[up]),
      accuracy_ci = rate_ci(up == y, id)),
    verdicts = if (is.null(id)) list(useful = useful_range(y, p)),
    decision = list(
      net_benefit = sapply(grid$decision, function(t) benefit(y, p > t, t)),
      net_benefit_all = sapply(grid$decision, function(t) benefit(y, TRUE, t))),
    calibration = c(ratio(y, p, id), list(
      slope = slope[1], slope_ci = slope[-1], recalibration_intercept = coef(glm(y ~ logit, binomial, control = tight))[[1]],
      intercept = level[1], intercept_ci = level[-1],
      curve = list(knots = length(knots), observed = plogis(middle), low = plogis(middle - margin), high = plogis(middle + margin)))),
    by = list(site = lapply(split(seq_along(y), site), function(i) {
      c(list(rows = length(i), positives = sum(y[i])), area_of(i), ratio(y[i], p[i], id[i]))
    }))))
}

of_model <- function(job, table) {
  table$ward <- factor(table$ward, sort(enc2utf8(unique(table$ward)), method = "radix"))
  later <- if (is.null(job$test_where)) rep(FALSE, nrow(table)) else table$year == 2026
  fitted_on <- function(rows) glm(y ~ age + dose + ward, binomial, table[rows, ], control = tight)
  model <- fitted_on(!later)
  if (any(later)) {
    judged <- table[later, ]; fold <- NULL
    p <- predict(model, judged, type = "response")
  } else {
    judged <- table
    unit <- if (is.null(table$id)) seq_len(nrow(table)) else match(table$id, unique(table$id))
    set.seed(1234)
    fold <- sample(rep_len(1:10, max(unit)))[unit]
    p <- unsplit(lapply(1:10, function(i) predict(fitted_on(fold != i), table[fold == i, ], type = "response")), fold)
  }
  beta <- coef(model); V <- covariance_of(model, table$id[!later]); se <- sqrt(diag(V))
  terms <- sub("^ward", "ward=", names(beta))
  wald <- function(i, V) pchisq(sum(beta[i] * solve(V[i, i], beta[i])), length(i), lower.tail = FALSE)
  joint <- function(i) list(p_value = max(wald(i, V), wald(i, vcov(model))))
  age_margin <- margin_of(model, diag(length(beta))[2, , drop = FALSE], table$id[!later])
  by_chance <- 4 * max(1, sum(diag(solve(vcov(model), V))) / 5)  # the four terms, times the mean design effect
  widening <- 1 + min(3, 2.5 * by_chance / (model$null.deviance - deviance(model)))
  profile <- function(v) list(median = median(v), quartiles = unname(quantile(v, c(.25, .75))))
  list(
    data = list(variables = list(
      age = list(overall = profile(table$age), positive = profile(table$age[table$y == 1])),
      ward = list(negative = list(counts = tabulate(table$ward[table$y == 0]))))),
    model = list(
      rows = sum(!later), deviance = deviance(model), aic = AIC(model),
      apparent_auc = area(model$y, fitted(model), NULL)$auc,
      coefficients = setNames(Map(function(b, s) list(estimate = b, std_error = s), beta, se), terms),
      effects = list(age = list(odds_ratio = exp(10 * beta[[2]]), odds_ratio_ci = exp(10 * (beta[[2]] + c(-1, 1) * age_margin)))),
      variables = list(age = joint(2), dose = joint(3), ward = joint(4:5))),
    validation = judge(judged$y, unname(p), judged$id, judged$site, job$threshold, job$grid, fold, widening))
}

of_scores <- function(job, table) {
  signed <- transform(table, marker = -marker)  # low is bad
  pairs <- combn(job$scores, 2, simplify = FALSE, function(two) {
    curves <- lapply(signed[two], function(s) roc(table$y, s, levels = 0:1, direction = "<"))
    test <- roc.test(curves[[1]], curves[[2]])
    if (is.null(table$id)) {
      return(list(difference = -diff(test$estimate)[[1]], difference_ci = test$conf.int[1:2], delong_p_value = test$p.value))
    }
    gap <- wins_of(table$y, signed[[two[1]]]) - wins_of(table$y, signed[[two[2]]])
    se <- clustered_se(gap, table$y, table$id)
    groups <- nrow(table)^2 / sum(table(table$id)^2)
    list(
      difference = mean(gap), difference_ci = mean(gap) + c(-1, 1) * max(diff(test$conf.int) / 2, critical(table$id) * se),
      delong_p_value = max(test$p.value, 2 * pt(-abs(mean(gap) / se), if (groups < 50) groups - 1 else Inf)))
  })
  holm <- p.adjust(sapply(pairs, function(pair) pair$delong_p_value), "holm")
  list(
    scores = list(
      boosting = judge(table$y, table$boosting, table$id, table$site, job$threshold, job$grid),
      marker = list(direction = "low", roc = area(table$y, signed$marker, table$id))),
    score_comparisons = Map(function(pair, p) c(pair, holm_p_value = p), pairs, holm))
}

answers <- lapply(jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE), function(job) {
  table <- read.csv(job$table, encoding = "UTF-8")
  if (is.null(job$scores)) of_model(job, table) else of_scores(job, table)
})
cat(jsonlite::toJSON(answers, auto_unbox = TRUE, digits = NA, na = "null"))
