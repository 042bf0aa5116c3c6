# The lab's analyses in R. Quarto and R Markdown run these chunks from body.md; Rscript runs them alone.

## ---- data
suppressPackageStartupMessages({
  library(caret)
  library(pROC)
})
titanic <- read.csv("titanic.csv")[c("Survived", "Fare", "Fam")]
y <- titanic$Survived
n <- nrow(titanic)
print(table(y))

## ---- holdout
fit <- function(rows) glm(Survived ~ Fare + Fam, binomial, titanic[rows, ])
accuracy <- function(train, test) mean((predict(fit(train), titanic[test, ], type = "response") > 0.5) == y[test])
draw <- function(seed) {
  set.seed(seed)
  sample(n, round(0.8 * n))
}
train <- draw(1234)
model <- fit(train)
p <- predict(model, titanic[-train, ], type = "response")
print(coef(summary(model)))

## ---- metrics
matrix_at <- function(cut) confusionMatrix(factor(+(p > cut), 0:1), factor(y[-train], 0:1), positive = "1")
half <- matrix_at(0.5)
print(half)
print(matrix_at(0.3)$byClass[c("Recall", "Precision")])

## ---- roc
curve <- roc(y[-train], p, levels = 0:1, direction = "<")
print(ci.auc(curve))

## ---- validation
validate <- function(seed) {
  set.seed(seed)
  fold <- sample(rep_len(1:10, n))
  sapply(1:10, function(i) accuracy(fold != i, fold == i))
}
folds <- validate(1234)
by_seed <- sapply(1:20, function(seed) c(accuracy(draw(seed), -draw(seed)), mean(validate(seed))))
cat("cross-validated accuracy", mean(folds), "\n")
print(apply(by_seed, 1, sd))

## ---- fisher
axes <- function(x, class) {
  gap <- colMeans(x[class == 1, ]) - colMeans(x[class == 0, ])
  within <- Reduce(`+`, lapply(0:1, function(k) crossprod(scale(x[class == k, ], scale = FALSE))))
  v <- cbind(Fisher = MASS::lda(x, class)$scaling[, 1], ACP = prcomp(x)$rotation[, 1])
  v <- apply(v, 2, function(a) a / sqrt(sum(a^2)) * sign(sum(a * gap)))
  list(x = x, class = class, v = v, J = apply(v, 2, function(a) sum(a * gap)^2 / sum(a * within %*% a)))
}
observed <- axes(as.matrix(titanic[train, -1]), y[train])
set.seed(0)
side <- rep(0:1, each = 60)
simulated <- axes(cbind(rnorm(120, sd = 2), rnorm(120, 1.8 * side, 0.35)) %*% rbind(c(0.8, 0.6), c(-0.6, 0.8)), side)
print(observed[c("v", "J")])
print(roc.test(curve, roc(y[-train], drop(as.matrix(titanic[-train, -1]) %*% observed$v[, 1]), quiet = TRUE))$p.value)
